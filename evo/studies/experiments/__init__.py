"""Studies: methods, tasks and training seeds, crossed."""
