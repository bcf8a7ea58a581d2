"""Compiled rollouts: games and policies in one loop, on threads."""
