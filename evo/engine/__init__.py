"""The compiled loops that play a game: many episodes in SIMD lanes, or one episode at a time.

In both, episode e is candidate e // len(seeds) on seed e % len(seeds). Threads claim episodes from
the counter `queue[0]` until none is left, and write `results[e]` and `steps[e]`. Results are the
words of the state, whatever their type. When a checked game raises, `trail` says where.
"""
