"""Integrals, limits and derivatives. The kernel has those of formulas; the others keep only what is sure."""

from boundkit.kernel.language import terms
from boundkit.kernel.language.operators import OPERATORS
from boundkit.kernel.language.terms import FALSE, TRUE, ZERO, Term, relation
from boundkit.notation.meaning import ranges
from boundkit.notation.meaning.binders import over, with_dependence
from boundkit.notation.meaning.habits import is_length_letter, is_measure_letter
from boundkit.notation.meaning.linear.gradients import Calculus
from boundkit.notation.meaning.names import public_name
from boundkit.notation.meaning.sorts import ARRAYS
from boundkit.notation.meaning.symbols import Sort
from boundkit.notation.phrases import Binder, binder_of
lazy from boundkit.notation.meaning.lowering import Handler, Lowering


def _is_formula_in(body: Term, letter: Term) -> bool:
    """Whether the letter stands in no unknown function."""
    parts = (part for part in terms.subterms(body) if letter.name in part.free)
    return all(part.op in OPERATORS or part.op in ("variable", "cases") for part in parts)


def _function(lowering: Lowering, body: Term, letter: Term) -> Term:
    return Term("AsFunction", *over(lowering, letter, (), lambda _: lowering.number(body)))


def _is_plain(lowering: Lowering, binder: Binder) -> bool:
    sorts = {lowering.sort(part) for part in (*binder.letters, binder.body)}
    return sorts == {Sort.NUMBER} and len(binder.letters) == 1


def _end(lowering: Lowering, limit: Term) -> Term:
    return limit if terms.is_infinite(limit) else lowering.number(limit)


def _integral(lowering: Lowering, phrase: Term) -> Term:
    binder = binder_of(phrase)
    if lowering.sort(binder.body) not in (Sort.NUMBER, *ARRAYS) or len(binder.letters) != 1:
        return lowering.opaque(phrase)
    binder = binder._replace(body=with_dependence(lowering, binder))
    _, (letter,), condition, body = binder
    is_variable = is_length_letter(letter.name) or (letter.name in body.free and "_" not in letter.name)
    is_definite = condition.op == "between" and is_variable and _is_plain(lowering, binder)
    if is_definite and (_is_formula_in(body, letter) or "derivative" in body.ops):
        ends = [_end(lowering, end) for end in condition.args[1:]]
        return Term("Integral", _function(lowering, body, letter), *ends)
    domain = Term(condition.op, *condition.args[1:]) if condition.args[:1] == (letter,) else condition
    if letter.name in domain.free or not ranges.is_fixed(lowering, domain):
        return lowering.opaque(phrase)
    return _weighted_sum(lowering, binder, domain)


def _order(lowering: Lowering, low: Term, high: Term) -> Term:
    """That an integral from `low` to `high` runs forwards."""
    if low is -terms.INFINITY or high is terms.INFINITY:
        return TRUE
    if terms.is_infinite(low) or terms.is_infinite(high):
        return FALSE
    first, last = map(lowering.number, (low, high))
    if first.op == last.op == "number":
        return TRUE if first.value <= last.value else FALSE
    if (order := relation(last, ">=", first)).free:
        lowering.orders[order] = None
    return order


def _weighted_sum(lowering: Lowering, binder: Binder, domain: Term) -> Term:
    """An integral is linear, as a sum with unknown weights is, and monotone if it runs forwards."""
    (letter,) = binder.letters
    is_length, has_limits = is_length_letter(letter.name), domain.op == "between"
    use = (domain, letter.name * (domain is TRUE or not is_length), lowering.sort(letter))
    points = ranges.new_set(lowering, use, f"range of {public_name(letter.name)}")
    limits = (Term("Members", points),) * 2

    order = _order(lowering, *domain.args) if has_limits else TRUE
    may_fall = has_limits and not is_length and not is_measure_letter(letter.name)
    is_wide = is_length and order is TRUE and len({*domain.args}) == len(domain.args)

    def weighted(variable: Term) -> Term:
        weight = lowering.unknown_of(f"d({points.name})", [variable])
        facts = [] if may_fall else [relation(weight, ">" if is_wide else ">=", 0)]
        facts += [lowering.statement(binder.condition)] if has_limits and is_length else []
        for fact in facts if order is not FALSE else ():
            lowering.fact(fact, provided=order)
        return weight * lowering.term(binder.body)

    total, point = over(lowering, letter, limits, weighted)
    if is_length and has_limits and not any(map(terms.is_infinite, domain.args)):
        low, high = map(lowering.number, domain.args)
        length = Term("Sum", lowering.unknown_of(f"d({points.name})", [point]), point, *limits)
        lowering.fact(relation(length, "Eq", high - low))
    return Term("Sum", total, point, *limits)


def _limit(lowering: Lowering, phrase: Term) -> Term:
    binder = binder_of(phrase)
    if not (_is_plain(lowering, binder) and binder.condition.op == r"\to"):
        return lowering.opaque(phrase)
    letter, point = binder.condition.args
    is_known = letter in binder.letters and _is_formula_in(with_dependence(lowering, binder), letter)
    is_point = terms.is_infinite(point) or lowering.sort(point) is Sort.NUMBER
    if not (is_known and is_point):
        return lowering.opaque(phrase)
    return Term("Limit", _function(lowering, binder.body, letter), _end(lowering, point))


def _derivative(lowering: Lowering, phrase: Term) -> Term:
    """It depends on the function, and not on its value alone."""
    body, at = phrase.args[:2]
    if at.name and [*map(lowering.sort, phrase.args)] == [Sort.NUMBER, Sort.VECTOR]:
        return lowering.term(Term("gradient", body, at))
    binder = Binder(phrase.op, (at,), TRUE, body)
    if len(phrase.args) == 2 and at.op == "variable" and _is_plain(lowering, binder):
        shown = with_dependence(lowering, binder)
        calculus = Calculus(lowering.context, at, phrase.op)
        worked = phrase if shown is not body else calculus.gradient(body) if calculus.varies(body) else ZERO
        is_plain = body.ops <= {"variable", "number", *OPERATORS} or phrase.op in worked.ops
        if is_plain and _is_formula_in(shown, at) and (point := lowering.number(at)).op == "variable":
            return Term("DerivativeAt", Term("AsFunction", lowering.number(body), point), point)
        if worked is not phrase:
            lowering.doubt(f"the other letters may depend on {public_name(at.name)}")
            return lowering.number(worked)
    return lowering.opaque(phrase, [terms.variable(name) for name in sorted(phrase.free)])


HANDLERS: dict[str, Handler] = {
    "integral": _integral,
    "limit": _limit,
    "derivative": _derivative,
    "partial": _derivative,
}
