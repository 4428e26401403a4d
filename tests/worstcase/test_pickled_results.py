"""Every result of `bounds`, `worstcase` and `testing` can be sent to another process."""

import copy
import pickle
from fractions import Fraction as F

import numpy as np
import pytest
import sympy
from hypothesis import given, settings

import boundkit as bk
from boundkit import Bound, bounds, testing, worstcase
from boundkit.reductions import SCHEME_NAMES, make_code


def sent(thing):
    return pickle.loads(pickle.dumps(thing))


def errors_of(k, error):
    return [[error * (i != j) * F(1 + j % 2, 2) for j in range(k)] for i in range(k)]


def assert_the_same_case(case):
    arrived = sent(case)
    assert arrived.to_dict() == case.to_dict()
    laws = [[law and law.to_dict() for law in each.witnesses] for each in (arrived, case, sent(case))]
    assert laws[0] == laws[1] == laws[2]
    return arrived


@pytest.mark.parametrize("scheme", SCHEME_NAMES)
@pytest.mark.parametrize("independent", [False, True])
@pytest.mark.parametrize("error", [F(1, 10), F(4, 5)])
def test_a_schemes_worst_case(scheme, independent, error):
    assert_the_same_case(bk.worst_case(scheme, errors_of(4, error), independent=independent))


@pytest.mark.parametrize(
    "options", [{}, {"independent": True}, {"zeros": "half"}, {"work": 0}, {"joint": np.eye(7) / 10}]
)
def test_a_codes_worst_case(options):
    case = bk.worst_case(make_code("hadamard", 8), [0.1] * 7, **options)
    arrived = assert_the_same_case(case)
    if not options.get("independent"):
        assert arrived.independent_bits.to_dict() == case.independent_bits.to_dict()


OWN = [
    Bound("poles", "x/x + Sum(i*a/a + 0*b, (i, 1, m)) + ceiling(log(2**31 + 1, 2))", conditions="2 > 1"),
    Bound("cases", sympy.Piecewise((1, sympy.Symbol("x") < 1), (2, True)), conditions="x > 0 or x < -1"),
    Bound("whole", sympy.IndexedBase("e", integer=True)[1] + sympy.Idx("q", (1, 5))),
    bounds.ddag.substitute(epsilon=bounds.perceptron, each="margin"),
]


@pytest.mark.parametrize("bound", [*bounds.catalogue().values(), *OWN], ids=lambda bound: bound.name)
def test_a_bound_arrives_as_it_was_written(bound):
    for arrived in (sent(bound), copy.deepcopy(bound), copy.copy(bound)):
        assert type(arrived) is type(bound)
        assert vars(arrived) | {"sharp": None} == vars(bound) | {"sharp": None}
        assert [x.assumptions0 for x in arrived.variables.values()] == [
            x.assumptions0 for x in bound.variables.values()
        ]


def test_the_other_results():
    at = {"empirical": 0, "delta": 0.05}
    weights = errors_of(4, 1)
    for result in (
        bounds.hoeffding.enclose(m=10, **at),
        bounds.hoeffding.least("m", 0.1, **at),
        bounds.hoeffding.growth("m", **at),
        bounds.hoeffding.crossings(0.1, "m", **at),
        bounds.binomial_test_set(mistakes=1, m=10, delta=F(1, 20)),
        worstcase.play(weights, worstcase.random_alice, sent(worstcase.greedy_bob(0)), random_state=0),
        worstcase.simulate_gaps(4, trials=2),
    ):
        assert sent(result) == result
    for name in SCHEME_NAMES:
        covering = bounds.for_scheme(name, 4)
        assert sent(covering).per_class(weights) == covering.per_class(weights)


def test_an_error_arrives_too():
    with pytest.raises(ValueError, match="undefined") as caught:
        Bound("mine", "1/x")(x=np.array([0]))
    assert str(sent(caught.value)) == str(caught.value)


@settings(max_examples=10)
@given(testing.laws(independent=True))
def test_a_drawn_law(law):
    assert sent(law).to_dict() == law.to_dict()
