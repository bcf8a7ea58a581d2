"""The real Pokémon Showdown: its roster, and battles on its simulator."""
