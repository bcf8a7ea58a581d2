"""The auto-battler: units, their fights, and lineups of them."""
