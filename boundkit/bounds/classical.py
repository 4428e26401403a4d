"""The bounds that others set beside ours. Those that proofs/ proves say so. Logarithms are natural."""

from collections.abc import Iterable, Mapping
from typing import Any

from sympy import Add, Basic, E, Expr, Symbol, log, sqrt

from boundkit.bounds.bound import Bound
from boundkit.bounds.evaluation.inverses import BinomialLimit, KlInverse
from boundkit.bounds.sources import TEST_SET_BOUND
from boundkit.notation.symbols import d, delta, epsilon, k, l, m

_FOUNDATIONS = "Mohri, Rostamizadeh and Talwalkar, Foundations of Machine Learning (2nd edition, 2018)"
_SAMPLE = "the m examples are independent draws from the distribution"
_UNSEEN = "the classifier was fixed before they were drawn"
_BINARY = "there are two classes, and the classifier is from a family fixed before the examples were drawn"
_LEGEND = {"m": "the number of examples", "delta": "the chance that the bound fails"}

count = Symbol("c", integer=True, nonnegative=True)
prior = Symbol("p", positive=True)
rho = Symbol("rho", positive=True)
complexity = Symbol("R_m", nonnegative=True)
divergence = Symbol("D", nonnegative=True)
loss_at_zero = Symbol("L_0", positive=True)
capacity = Symbol("eta", positive=True)


def _from_sample(
    name: str,
    definition: Expr,
    *,
    legend: Mapping[str, str] = {},
    conditions: Iterable[Basic] = (),
    aliases: Mapping[str, str] = {},
    **details: Any,
) -> Bound:
    details.setdefault("quantity", "the true error")
    details.setdefault("cited", True)
    return Bound(
        name,
        definition,
        conditions=[delta < 1, epsilon <= 1, *conditions],
        aliases={"empirical": "epsilon", **aliases},
        legend={**_LEGEND, "epsilon": "the error on the examples", **legend},
        **details,
    )


_deviation = sqrt(log(1 / delta) / (2 * m))

hoeffding = _from_sample(
    "hoeffding",
    epsilon + _deviation,
    title="Hoeffding's test-set bound, one-sided",
    assumptions=[_SAMPLE, _UNSEEN],
    source=f"{_FOUNDATIONS}, Corollary 2.10",
    cited=False,
    proved_in="hoeffding",
)
binomial_test_set = Bound(
    "binomial_test_set",
    BinomialLimit(count, m, delta),
    conditions=[delta < 1, count <= m],
    aliases={"mistakes": "c"},
    title="Exact binomial test-set bound",
    quantity="the true error",
    legend=_LEGEND
    | {
        "c": "the number of mistakes on the examples",
        "BinomialLimit": "the largest p at which c or fewer events in m trials has probability delta or more",
    },
    assumptions=[_SAMPLE, _UNSEEN],
    source=TEST_SET_BOUND,
    proved_in="binomial-test-set",
)
occam = _from_sample(
    "occam",
    epsilon + sqrt((log(1 / prior) + log(1 / delta)) / (2 * m)),
    conditions=[prior <= 1],
    aliases={"prior": "p"},
    title="Occam's razor bound",
    legend={"p": "the classifier's prior probability; 1/N for each of N classifiers"},
    assumptions=[_SAMPLE, "the prior, on countably many classifiers, was fixed before they were drawn"],
    source=f"{_FOUNDATIONS}, Exercise 2.12",
    proved_in="occam",
    proved_for="a finite class",
)
vc = _from_sample(
    "vc",
    Add(epsilon, sqrt(2 * d * log(E * m / d) / m), _deviation, evaluate=False),
    conditions=[d <= m],
    title="VC bound",
    legend={"d": "the family's VC dimension"},
    assumptions=[_SAMPLE, _BINARY],
    source=f"{_FOUNDATIONS}, Corollary 3.19",
)
vapnik = _from_sample(
    "vapnik",
    epsilon + capacity / 2 * (1 + sqrt(1 + 4 * epsilon / capacity)),
    where={capacity: 4 * (d * (log(2 * m / d) + 1) - log(delta / 4)) / m},
    conditions=[d <= m],
    title="Vapnik's bound, whose confidence term depends on the training error",
    legend={"d": "the family's VC dimension"},
    assumptions=[_SAMPLE, _BINARY],
    source="Hastie, Tibshirani and Friedman, The Elements of Statistical Learning, equation 7.46, with its "
    "worst-case constants",
)
rademacher_margin = _from_sample(
    "rademacher_margin",
    Add(epsilon, 4 * k / rho * complexity, _deviation, evaluate=False),
    conditions=[k >= 2],
    aliases={"margin": "rho", "complexity": "R_m"},
    title="Multiclass Rademacher margin bound",
    legend={
        "epsilon": "the share of the examples whose margin is at most rho",
        "k": "the number of classes",
        "rho": "the margin",
        "R_m": "the Rademacher complexity, on m examples, of the family's scores for single classes",
    },
    assumptions=[_SAMPLE, "the family of scoring functions and the margin were fixed before they were drawn"],
    source=f"{_FOUNDATIONS}, Theorem 9.2",
)
pac_bayes_kl = _from_sample(
    "pac_bayes_kl",
    KlInverse(epsilon, (divergence + log(2 * sqrt(m) / delta)) / m),
    aliases={"divergence": "D"},
    title="PAC-Bayes-kl bound",
    quantity="the true error of a classifier drawn from the posterior, on average",
    legend={
        "epsilon": "the posterior's mean error on the examples",
        "D": "the Kullback-Leibler divergence of the posterior from the prior",
        "KlInverse": "at (q, c), the largest p whose Bernoulli divergence kl(q, p) is at most c",
    },
    assumptions=[_SAMPLE, "the prior was fixed before they were drawn"],
    source="Seeger (2002) and Maurer (2004), as stated in Wu, Zhang, Chérief-Abdellatif and Seldin, "
    "Recursive PAC-Bayes (NeurIPS 2024), Theorem 1",
    proved_in="pac-bayes-kl",
    proved_for="a finite class, with losses of 0 or 1",
)
allwein = Bound(
    "allwein",
    l * epsilon / (rho * loss_at_zero),
    conditions=[rho <= l],
    defaults={"L_0": 1},
    aliases={"loss": "epsilon", "columns": "l", "distance": "rho", "loss_at_zero": "L_0"},
    title="Allwein's training-error bound",
    quantity="the training error of loss-based decoding",
    legend={
        "l": "the number of columns",
        "epsilon": "the mean loss over all examples and columns, a zero of the code costing L(0)",
        "rho": "the least distance between two rows, a column with a zero counting 1/2",
        "L_0": "the loss at margin 0",
    },
    assumptions="the loss is never negative, and L(z) + L(-z) >= 2 L(0)",
    source="Allwein, Schapire and Singer, Reducing multiclass to binary (JMLR 1, 2000), Theorem 1, "
    "as restated in unsigned public notes titled Error-correcting output codes",
    cited=True,
)
