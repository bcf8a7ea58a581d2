"""Statistical comparison of samples of scores."""
