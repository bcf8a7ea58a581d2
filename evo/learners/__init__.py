"""Tabular learners that improve from game to game, for any compiled game."""
