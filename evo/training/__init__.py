"""The one training loop, with its settings, seeds and run folders."""
