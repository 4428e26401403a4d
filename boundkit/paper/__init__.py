"""A paper's steps: checking a LaTeX file, and writing a derivation."""
