"""Where policies play: in compiled games, games in Python, and functions."""
