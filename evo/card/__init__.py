"""Run a kernel on an NVIDIA graphics card, from the same source as on the CPU.

Each of the card's threads makes the call that a CPU's thread would, and takes work from the same
queue. So a card needs no kernel of its own.
"""
