"""Replays: one page that draws the frames which the engine recorded."""
