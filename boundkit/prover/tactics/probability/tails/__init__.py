"""Bounds on the tails of sums."""
