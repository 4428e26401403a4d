"""Confidence limits on an error, from held-out or out-of-bag rows."""
