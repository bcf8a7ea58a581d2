"""Lineups as the candidates of a search."""
