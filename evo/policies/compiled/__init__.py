"""Policies as flat arrays, and the compiled code that runs them."""
