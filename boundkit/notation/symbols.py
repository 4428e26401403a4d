"""The sympy symbols in which the bounds are written. Classes, columns and ranks are numbered from 1.

Each has the sign and the wholeness that its meaning gives it. sympy tells apart two symbols of one name
that differ in these, so use the ones here to substitute in a bound's formula.

Examples
--------
>>> import boundkit as bk
>>> k, epsilon = bk.symbols.k, bk.symbols.epsilon
>>> ((k - 1) * epsilon).is_nonnegative
True
"""

from sympy import IndexedBase, Symbol

k = Symbol("k", integer=True, positive=True)
"""The number of classes; in the pairing game, a round."""
n = Symbol("n", integer=True, positive=True)
"""The number of nodes of the pairing game."""
ell = Symbol("ell", integer=True, positive=True)
"""The number of rounds of the pairing game."""
m = Symbol("m", integer=True, positive=True)
"""The number of examples."""
K = Symbol("K", integer=True, positive=True)
"""The number of nodes of a decision graph."""
l = Symbol("l", integer=True, positive=True)  # noqa: E741
"""The number of columns of a code, or a fat-shattering dimension."""
d = Symbol("d", integer=True, positive=True)
"""A VC dimension."""
Delta = Symbol("Delta", integer=True, positive=True)
"""The least distance between two rows of a code."""

epsilon = Symbol("epsilon", nonnegative=True)
"""An error that every binary classifier shares."""
delta = Symbol("delta", positive=True)
"""The chance that a bound fails."""
R = Symbol("R", positive=True)
"""The radius of a ball about the origin that holds the data."""
gamma = Symbol("gamma", positive=True)
"""A margin."""
b = Symbol("b", positive=True)
"""The base of logarithms."""
mu = Symbol("mu", real=True)
"""A mean."""
sigma = Symbol("sigma", positive=True)
"""A standard deviation."""

# Indices have no sign: sympy would apply it to the term at 0, and get sums wrong.
i = Symbol("i", integer=True)
"""An index, mostly of a class or a node."""
j = Symbol("j", integer=True)
"""A second index."""
s = Symbol("s", integer=True)
"""An index, mostly of a column."""
t = Symbol("t", integer=True)
"""An index, mostly of a rank."""

errors = IndexedBase("epsilon")
"""`errors[i, j]` is the error of class i against class j, or in column j."""
r = IndexedBase("r", integer=True)
"""`r[i, t]` is the opponent against which class i has its t-th largest error."""
M = IndexedBase("M")
"""`M[i, s]` is the entry of a code for class i and column s."""
distances = IndexedBase("Delta", integer=True)
"""`distances[i]` is the distance from row i of a code to its nearest row."""
margins = IndexedBase("gamma")
"""`margins[i]` is the margin at node i."""
w = IndexedBase("w")
"""`w[i]` is the i-th smallest weight at the surviving node of the pairing game."""
