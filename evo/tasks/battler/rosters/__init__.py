"""Units and their abilities, as a designer writes them."""
