"""The value of a sympy expression: exactly, in a rigorous ball, or in floats on a grid.

sympy only holds the expression. It never sums, rounds or compares a number here: an empty sum is 0,
0**0 is 1, binomial(n, k) is undefined for n < 0 and else 0 outside 0 <= k <= n, and order is decided in
rationals or in balls.

`values` maps a variable's name to a number, and a sequence's name to an array, which is read from 1.
"""

lazy from boundkit.bounds.evaluation.exact import Exact, exactly, partly, truth
lazy from boundkit.bounds.evaluation.floats import on_grid
lazy from boundkit.bounds.evaluation.single_floats import rounded_value
lazy from boundkit.bounds.evaluation.walker import Undefined, Values

__all__ = ["Exact", "Undefined", "Values", "exactly", "on_grid", "partly", "rounded_value", "truth"]
