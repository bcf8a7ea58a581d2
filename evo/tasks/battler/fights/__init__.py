"""Fights between two lineups."""
