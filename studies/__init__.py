"""Statistics, reports and experiments."""
