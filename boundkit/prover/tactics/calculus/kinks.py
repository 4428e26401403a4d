"""Where a term in x changes its formula: at the conditions of a Piecewise, and in Abs, Min and Max."""

from collections.abc import Iterator

from boundkit.kernel.atoms import is_root
from boundkit.kernel.context import Context
from boundkit.kernel.faults import Rejected
from boundkit.kernel.fields import as_statement
from boundkit.kernel.language import terms
from boundkit.kernel.language.operators import elementary
from boundkit.kernel.language.terms import Term, relation
from boundkit.kernel.rational import Rational, product_of
from boundkit.kernel.rules import CLASSICAL
from boundkit.prover.tactics import shapes
from boundkit.prover.tactics.draft import Draft
from boundkit.prover.tactics.probability.laws.polynomials import NoClosedForm, coefficients

MAX_CUTS = 8
_KINKS = ("Piecewise", "Abs", "Min", "Max")
_ORDER = "exp is increasing"


class Undecided(Rejected):
    """The value has one formula where the condition holds, and another where it fails."""

    def __init__(self, condition: Term) -> None:
        super().__init__(f"it is not known whether {condition}")
        self.condition = condition


def follows(context: Context, statement: Term) -> bool:
    """Facts about sums, integrals and means do not help here, and make z3 slow to give up."""
    plain = tuple(fact for fact in context.facts if fact.ops.isdisjoint(terms.BINDERS))
    return Context(plain, context.integers).entails(statement)


def decide(context: Context, condition: Term) -> bool:
    if (truth := _truth(context, condition)) is None:
        raise Undecided(shapes.tidied(context, condition))
    return truth


def _truth(context: Context, condition: Term) -> bool | None:
    if follows(context, condition):
        return True
    return False if follows(context, Term("Not", condition)) else None


def first_kink(term: Term, x: Term) -> Term | None:
    """An innermost one, outside all branches."""
    parts = terms.subterms(term, under_binders=False)
    return next((part for part in parts if part.op in _KINKS and x.name in part.free), None)


def _relations(kink: Term) -> list[Term]:
    test = kink.args[0] if kink.op == "Piecewise" else relation(kink.args[0], ">=", 0)
    return [part for part in terms.subterms(test, under_binders=False) if part.op in terms.RELATIONS]


def _gap(context: Context, statement: Term) -> Rational:
    return context.algebra.normal(statement.args[0] - statement.args[1])


def is_exp(term: Term) -> bool:
    return term.op in ("exp", "E") or (is_root(term) and is_exp(term.args[0]))


def _exponents(context: Context, factor: Rational, x: Term) -> dict[str, Term] | None:
    """If the factor sets exps, or a log, against a constant: the values of `_ORDER` that undo it."""
    varying = [atom for atom in factor.atoms if x.name in atom.free]
    if [atom.op for atom in varying] == ["log"]:
        level = shapes.root_in(factor, varying[0])
        return {"x": varying[0], "y": level.term} if level else None
    parts = shapes.grouped(factor, varying.__contains__)
    if len(parts) != 2 or not all(map(is_exp, varying)):
        return None
    (top, a), (bottom, b) = sorted(parts.items(), key=lambda part: not part[0])
    exponent = context.algebra.normal(Term("log", (product_of(top) / product_of(bottom)).term)).term
    is_reached = follows(context, relation((-b / a).term, ">", 0))
    return {"x": exponent, "y": Term("log", (-b / a).term)} if is_reached else None


def _orders(context: Context, kink: Term, x: Term) -> list[dict[str, Term]]:
    """A power with a parameter for its exponent takes two: one for exp, and one for the log inside."""
    gaps, found = [_gap(context, part) for part in _relations(kink)], []
    for gap in gaps:
        for values in filter(None, (_exponents(context, factor, x) for factor in shapes.factors(gap))):
            found.append(values)
            gaps.append(_undone(context, values))
    return found


def _undone(context: Context, values: dict[str, Term]) -> Rational:
    u, v = (Term("exp", side) if values["x"].op == "log" else side for side in values.values())
    return context.algebra.normal(u - v)


def _ordered(context: Context, kink: Term, x: Term) -> Context:
    lemma = as_statement(CLASSICAL[_ORDER].claim)
    return context.given(*(terms.substitute(lemma, values) for values in _orders(context, kink, x)))


def _opened(context: Context, kink: Term, x: Term) -> Term | None:
    """What it equals here, if that is one formula."""
    if kink.op in ("Min", "Max"):
        return elementary(kink)
    context = _ordered(context, kink, x)
    if kink.op == "Abs":
        return next(
            (u for u in (kink.args[0], -kink.args[0]) if follows(context, relation(u, ">=", 0))), None
        )
    truth = _truth(context, kink.args[0])
    return None if truth is None else kink.args[1 if truth else 2]


def straightened(context: Context, term: Term, x: Term) -> Term:
    """The term with its kinks opened, up to the first at which that cannot be done."""
    while (kink := first_kink(term, x)) and (opened := _opened(context, kink, x)):
        term = shapes.replaced(term, {kink: opened})
    return term


def straighten(draft: Draft, x: Term) -> Draft:
    """The same for the claim."""
    while (kink := first_kink(draft.goal.claim, x)) and (opened := _opened(draft.goal.context, kink, x)):
        for values in _orders(draft.goal.context, kink, x):
            draft.classical(_ORDER, **values)
        if kink.op == "Piecewise":
            draft.step("branch", choice=kink, taken=opened is kink.args[1])
        before = draft.goal.claim
        if draft.step("rewrite", old=kink, new=opened).goal.claim is before:
            break
    return draft


def crossings(context: Context, kink: Term, x: Term) -> Iterator[tuple[str, Rational]]:
    """The values of x at which the kink may turn, each with the relation of x to it that the kink tests."""
    for part in _relations(kink):
        if _truth(_ordered(context, kink, x), part) is not None:
            continue
        if x.name not in part.free:
            raise Undecided(part)
        for factor in shapes.factors(gap := _gap(context, part)):
            line = shapes.linear_in(factor, x)
            rises = line is not None and context.algebra.has_sign(line[0] * gap / factor, ">")
            op = part.op if rises else part.op.translate(str.maketrans("<>", "><"))
            yield from ((op, root) for root in _roots(context, factor, x))


def _roots(context: Context, factor: Rational, x: Term) -> list[Rational]:
    normal = context.algebra.normal
    if x.name not in factor.term.free or any(follows(context, relation(factor.term, op, 0)) for op in "<>"):
        return []
    if values := _exponents(context, factor, x):
        return [
            root for part in shapes.factors(_undone(context, values)) for root in _roots(context, part, x)
        ]
    powers = coefficients(factor, x)
    if len(powers) > 3 or decide(context, relation(powers[-1].term, "Eq", 0)):
        raise NoClosedForm(f"the roots of {factor.term} are not known")
    if len(powers) == 2:
        return [-powers[0] / powers[1]]
    centre = -powers[1] / (Rational(2) * powers[2])
    square = centre**2 - powers[0] / powers[2]
    if not decide(context, relation(square.term, ">=", 0)):
        return []
    return [centre + Rational(side) * normal(Term("sqrt", square.term)) for side in (-1, 1)]
