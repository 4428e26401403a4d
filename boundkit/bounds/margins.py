"""Margin bounds for perceptrons, and for a DDAG of them.

The sources name no base for their logarithms. The default, 2, gives the larger and so the safe value.
No reading of them allows a base above e, with which the formulas could be made as small as one likes.
"""

from functools import partial

from sympy import E, Expr, Mul, Sum, Symbol, floor, log

from boundkit.bounds.bound import Bound
from boundkit.bounds.sources import PAPER_A
from boundkit.notation.symbols import K, R, b, delta, gamma, i, k, l, m, margins

D = Symbol("D'", positive=True)

_LEGEND = {
    "m": "the number of training examples",
    "R": "the radius of a ball about the origin that holds the distribution",
    "delta": "the chance that the bound fails",
    "b": "the base of logarithms, which the sources do not name; 2 gives larger values than e",
}
_ONE_CLASS = {"k": "the number of classes", "gamma": "the margins at the k - 1 nodes that involve class j"}
_SAMPLE = "the examples are independent draws from the distribution, and all are classified rightly"
_CONDITIONS = [delta < 1, b > 1, b <= E]
_AT_NODES = [*_CONDITIONS, margins[i] > 0, margins[i] <= R]
_FLOOR_DROPPED = 577 * R**2 / margins[i] ** 2 <= 8 * m
_on_nodes = partial(Bound, defaults={"b": 2}, aliases={"base": "b", "margins": "gamma"})


def _inverse_squares(nodes: Expr) -> dict[Symbol, Expr]:
    return {D: Sum(1 / margins[i] ** 2, (i, 1, nodes))}


def _in_order(*factors: Expr) -> Expr:
    """A product that prints in the paper's order. sympy sorts it once its abbreviations are written out."""
    return Mul(*factors, evaluate=False)


def _platt(name: str, nodes: Expr, title: str, quantity: str, legend: dict[str, str]) -> Bound:
    capacity = _in_order(D, log(4 * E * m, b), log(4 * m, b))
    return _on_nodes(
        name,
        130 * R**2 / m * (capacity + log(2 * (2 * m) ** nodes / delta, b)),
        where=_inverse_squares(nodes),
        conditions=_AT_NODES,
        title=title,
        quantity=quantity,
        legend=_LEGEND | legend,
        assumptions=_SAMPLE,
        source=f"Platt, Cristianini and Shawe-Taylor (2000), as stated in {PAPER_A}, section 3.2",
        cited=True,
    )


perceptron = Bound(
    "perceptron",
    2 / m * (_in_order(l, log(8 * E * m / l, b), log(32 * m, b)) + log(8 * m / delta, b)),
    where={l: floor(577 * R**2 / gamma**2)},
    conditions=[*_CONDITIONS, gamma <= R, l <= 8 * m],
    defaults={"b": 2},
    aliases={"base": "b", "margin": "gamma"},
    title="Perceptron margin bound",
    quantity="the error of a perceptron",
    legend=_LEGEND | {"gamma": "its margin"},
    assumptions=_SAMPLE,
    source=f"Shawe-Taylor, Bartlett, Williamson and Anthony (1998), as stated in {PAPER_A}, section 3.2",
    cited=True,
)
platt_ddag = _platt(
    "platt_ddag",
    K,
    title="Platt's DDAG bound",
    quantity="the error of a DDAG of perceptrons",
    legend={"K": "the number of nodes", "gamma": "the margin at each node"},
)
platt_ddag_class = _platt(
    "platt_ddag_class",
    k - 1,
    title="Platt's DDAG bound for one class",
    quantity="the error for class j of a DDAG of perceptrons",
    legend=_ONE_CLASS,
)

_leading_term = _in_order(1154 * R**2 / m, D, log(8 * E * m, b), log(32 * m, b))
_on_one_class = partial(
    _on_nodes,
    where=_inverse_squares(k - 1),
    quantity="the chance that an example is of class j and the DDAG is wrong on it",
    legend=_LEGEND | _ONE_CLASS | {"m": "the number of training examples at each node"},
)
_RESTS_ON = [_SAMPLE, "the perceptron margin bound, which is cited"]

perceptron_ddag_printed = _on_one_class(
    "perceptron_ddag_printed",
    _leading_term + 2 / m * log((8 * m) ** (k - 1) / delta, b),
    conditions=[*_AT_NODES, _FLOOR_DROPPED, 1154 * R**2 >= 2],
    title="Perceptron DDAG bound, as printed",
    assumptions=[
        *_RESTS_ON,
        "the last step of the printed chain, which is false for k >= 3: use perceptron_ddag",
    ],
    source=f"{PAPER_A}, section 3.2",
)
perceptron_ddag = _on_one_class(
    "perceptron_ddag",
    _leading_term + 2 * (k - 1) / m * log(8 * m * (k - 1) / delta, b),
    conditions=[*_AT_NODES, _FLOOR_DROPPED],
    title="Perceptron DDAG bound",
    assumptions=_RESTS_ON,
    source=f"{PAPER_A}, section 3.2, repaired",
)
