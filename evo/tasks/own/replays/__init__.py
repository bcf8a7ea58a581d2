"""Replays of users' games. The scripts in this folder draw their clips."""
