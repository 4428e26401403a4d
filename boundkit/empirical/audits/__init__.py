"""Measured errors beside the bounds that the theory gives."""
