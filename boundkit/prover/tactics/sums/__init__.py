"""Sums, products and series whose terms are formulas."""
