"""Policies: named parts over one parameter vector."""
