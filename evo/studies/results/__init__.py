"""Result tables: from what people and programs write, to the independent units of a test."""
