"""A step's place in the argument: which earlier formulas it needs, and at which values of their letters."""
