"""The checks on a user's compiled game, and the wording of their faults."""
