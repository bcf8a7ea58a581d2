"""Fights, lineup mining and balance analysis."""
