"""One report system for every command."""
