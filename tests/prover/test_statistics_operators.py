"""kl, KlInverse and BinomialLimit. What the kernel trusts is held against the evaluator of `bounds`."""

import itertools
import math

import pytest
from flint import arb, ctx, fmpq

import boundkit as bk
from boundkit.bounds.evaluation import inverses
from boundkit.kernel.evaluation import Evaluator, holds
from boundkit.kernel.faults import Rejected, Undefined
from boundkit.kernel.language import terms
from boundkit.kernel.language.claims import read_claim, read_expression
from boundkit.kernel.language.operators import OPERATORS, domain
from boundkit.prover.tactics.shapes import replaced

CHANCES = [fmpq(0), fmpq(1, 10), fmpq(1, 2), fmpq(7, 8), fmpq(1)]
AROUND = [fmpq(-1, 2), *CHANCES, fmpq(3, 2)]
ARGUMENTS = {
    "KlInverse": ("q c", [AROUND, [fmpq(-1), fmpq(0), fmpq(1, 50), fmpq(3)]]),
    "BinomialLimit": ("c m delta", [[*map(fmpq, (-1, 0, 1, 4))], [*map(fmpq, (0, 1, 4))], AROUND]),
}


@pytest.mark.parametrize(("p", "q"), [*itertools.product(AROUND, repeat=2)], ids=str)
def test_kl_has_its_value_on_its_domain_and_none_elsewhere(p, q):
    term, point = read_expression("kl(p, q)"), {"p": p, "q": q}
    pairs = [(float(p), float(q)), (float(1 - p), float(1 - q))]
    is_finite = all(a >= 0 and b >= 0 and (b > 0 or a == 0) for a, b in pairs)
    assert holds(terms.conjunction(*domain(term)), point) == is_finite
    if is_finite:
        expected = sum(a * math.log(a / b) for a, b in pairs if a)
        assert float(arb(Evaluator(point)(term))) == pytest.approx(expected, abs=1e-14)
    else:
        with pytest.raises(Undefined):
            Evaluator(point)(term)


@pytest.mark.parametrize("op", ARGUMENTS)
def test_an_inverse_has_the_domain_facts_and_lemmas_of_the_one_in_bounds(op):
    letters, choices = ARGUMENTS[op]
    term, kind = read_expression(f"{op}({', '.join(letters.split())})"), getattr(inverses, op)
    for arguments in itertools.product(*choices):
        point, balls = dict(zip(letters.split(), arguments, strict=True)), list(map(arb, arguments))
        is_defined = holds(terms.conjunction(*domain(term)), point)
        assert is_defined == (not kind.is_undefined(*balls)), point
        if is_defined:
            with ctx.workprec(128):
                # The lower end: the conditions hold up to the inverse, and fail above it.
                value = kind.at_point(*balls).lower().fmpq()
            value = arguments[0] if op == "KlInverse" and not arguments[1] else value
            assert_holds(OPERATORS[op], term, point | {"y": value, "x": arguments[0]})


def assert_holds(record, term, point):
    assert all(holds(read_claim(fact), point) for fact in record.facts), point
    nearby = [point["y"] + step for step in (fmpq(1, 10**9), fmpq(-1, 10**9))]
    for lemma, p in itertools.product(record.lemmas.values(), [*AROUND, *nearby]):
        claim = replaced(read_claim(lemma.claim), {term: terms.variable("y")})
        at = point | {"p": p}
        is_tie = p == point["y"] or abs(p - point["y"]) < fmpq(1, 10**20)
        if all(holds(read_claim(text), at) for text in lemma.assuming) and not is_tie:
            is_exact = point.get("q") == point["y"] and "p" not in claim.free
            assert is_exact or holds(claim, at), (lemma.claim, at)


@pytest.mark.parametrize("text", ["KlInverse(1/2, 1)", "BinomialLimit(1, 5, 1/2)"])
def test_the_evaluator_declines_an_inverse(text):
    with pytest.raises(Rejected, match="no value"):
        Evaluator({})(read_expression(text))


@pytest.mark.parametrize(
    ("claim", "assuming", "status"),
    [
        ("kl(p, q) >= 2*(p - q)**2", ["0 <= p <= 1", "0 < q < 1"], "proved"),
        ("kl(p, q) >= 3*(p - q)**2", ["0 <= p <= 1", "0 < q < 1"], "refuted"),
        ("Eq(kl(0, q), -log(1 - q))", ["0 <= q < 1"], "proved"),
        ("kl(p, q) >= 0", ["0 <= p <= 1", "0 <= q <= 1"], "unknown"),
        ("1/5 <= KlInverse(1/10, 1/10)", [], "proved"),
        ("KlInverse(q, c) <= q + sqrt(c/2)", ["0 <= q <= 1", "c >= 0"], "proved"),
        ("BinomialLimit(0, 10, 1/20) >= 1/4", [], "proved"),
        ("BinomialLimit(0, 10, 1/20) >= 27/100", [], "unknown"),
    ],
)
def test_claims(claim, assuming, status):
    assert bk.prove(claim, assuming, timeout=120).status == status
