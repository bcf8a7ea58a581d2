"""Numba, as evo uses it: marks for functions, vector code, and the cache."""
