"""Sums, products, extremes and quantifiers, over whatever range is written or left to be understood."""

import re
from collections.abc import Callable
from functools import partial

from boundkit.errors import InputError
from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import FALSE, INFINITY, ONE, TRUE, ZERO, Term
from boundkit.notation.meaning import ranges
from boundkit.notation.meaning.habits import is_function_letter, is_rate_letter
from boundkit.notation.meaning.names import public_name
from boundkit.notation.meaning.sorts import ARRAYS
from boundkit.notation.meaning.survey import stem_of
from boundkit.notation.meaning.symbols import Sort
from boundkit.notation.phrases import DERIVATIVES, DRESSINGS, Binder, binder_of, head_of
lazy from boundkit.notation.meaning.lowering import Handler, Lowering

_OPERATORS = {"sum": "Sum", "prod": "Product", "for all": "ForAll", "exists": "Exists"}
_OPERATORS |= {"sup": "Supremum", "max": "Supremum", "inf": "Infimum", "min": "Infimum"}
_ADDING = ("Sum", "Product")
_OF_EACH = {"Sum": "+", "Product": "*", "Supremum": "Max", "Infimum": "Min"}
_TOTAL = DRESSINGS | {"variable", "number", "+", "neg", "*", "/", "**", "inner", "norm", "Abs", "exp"}
_IN_ONE_LETTER = ("partial", "gradient")
_COMPUTED = re.compile(r"hat|\*|star|\\ast|^[JZ]$")

type Limits = tuple[Term, ...]  # the kernel's two, or none for all reals or all vectors


def _binder(lowering: Lowering, phrase: Term) -> Term:
    binder = _with_plain_conditions(binder_of(phrase))
    op, sort = _OPERATORS[binder.op], lowering.sort(binder.body)
    fits = op in terms.QUANTIFIERS or sort is Sort.NUMBER or (op == "Sum" and sort in ARRAYS)
    if not (fits and binder.letters):
        return lowering.opaque(phrase)
    if op in _OF_EACH and (each := _listed_terms(binder)):
        return lowering.term(Term(_OF_EACH[op], *each))
    is_hidden = op in terms.EXTREMES and Term("list", *binder.letters).free.isdisjoint(binder.body.free)
    body = with_dependence(lowering, binder) if is_hidden else binder.body
    return _nested(lowering, op, list(binder.letters), _conditions(binder), body)


def _listed_terms(binder: Binder) -> list[Term]:
    """Its body at each value, if one letter runs over a few that are written out."""
    (letter, *others), condition = binder.letters, binder.condition
    if (
        others
        or condition.op != r"\in"
        or condition.args[0] is not letter
        or letter.name not in binder.body.free
    ):
        return []
    if any(part.op in DRESSINGS and part.args[0] is letter for part in terms.subterms(binder.body)):
        return []
    values = ranges.listed_values(condition.args[1])
    return [terms.substitute(binder.body, {letter.name: x}) for x in values] if values[1:] else []


def with_dependence(lowering: Lowering, binder: Binder) -> Term:
    r"""The body. In \sup_h L and \int y dx, a letter that stands nowhere else may depend on the bound one."""
    names = Term("list", *binder.letters).free
    outside = _outside_binders(lowering.claim, names) | lowering.survey.integers
    slopes = [x for x in terms.subterms(lowering.claim) if x.op in DERIVATIVES and x.args[1:]]
    moving = {head_of(x.args[0]).name for x in slopes}  # nobody writes dy/dx of a constant
    alone = (x.args[0].free for x in slopes if len(x.args[0].free) == 1)
    moving.update(x for (x,) in alone if lowering.sort(terms.variable(x)) is Sort.NUMBER)
    still = _held_still(lowering, slopes, names) - moving if binder.op in _IN_ONE_LETTER else set()
    dependent = {}
    for name in (binder.body.free - names).difference(lowering.bound, still):
        said, letter = lowering.context.of(name), terms.variable(name)
        is_stated = said.stated and (said.sort is Sort.NUMBER or binder.op == "integral")
        is_constant = (is_stated or said.random is False or name in outside) and name not in moving
        may_vary = names.isdisjoint(binder.body.free) or letter in lowering.survey.bare
        if may_vary and (said.described or said.called or not is_constant):
            lowering.doubt(f"{public_name(name)} may depend on {public_name(min(names))}")
            dependent[name] = Term("superscript", letter, *binder.letters)
    return terms.substitute(binder.body, dependent)


def _held_still(lowering: Lowering, slopes: list[Term], names: frozenset[str]) -> set[str]:
    """The other letters of a formula in these, whose partial derivative the claim takes."""
    bodies = (x.args[0].free for x in slopes if x.op in _IN_ONE_LETTER and x.args[1].name in names)
    beside = set[str]().union(*(x for x in bodies if x & names), filter(is_rate_letter, lowering.claim.free))
    said = lowering.context.of
    # A loss, a prediction, an optimum and a normaliser may vary.
    varying = {x for x in beside if is_function_letter(x) or _COMPUTED.search(x)}
    return {x for x in beside - varying if not (said(x).called or said(x).tied_to & names)}


def _outside_binders(phrase: Term, names: frozenset[str]) -> frozenset[str]:
    if phrase.op == "AsFunction" and phrase.args[1].name in names:
        return frozenset()
    if phrase.op in DERIVATIVES and phrase.args[1:] and phrase.args[1].name in names:
        return frozenset()
    return frozenset([phrase.name] * bool(phrase.name)).union(
        *(_outside_binders(x, names) for x in phrase.args)
    )


def _conditions(binder: Binder) -> list[Term]:
    return [part for part in terms.conjuncts(binder.condition) if part is not TRUE]


def _with_plain_conditions(binder: Binder) -> Binder:
    """A pair in a set is one element with two parts, and a set that is spelled out is its condition."""
    for condition in _conditions(binder):
        if condition.op != r"\in":
            continue
        (element, group), others = condition.args, [x for x in _conditions(binder) if x is not condition]
        taken = binder.body.free | binder.condition.free
        if element.op == "list":
            each = [Term(r"\in", x, group) for x in element.args]
            return _with_plain_conditions(binder._replace(condition=terms.conjunction(*each, *others)))
        if (
            element.op == "(,)"
            and {*element.args} <= {*binder.letters}
            and group.free.isdisjoint(element.free)
        ):
            letters = (element, *(x for x in binder.letters if x not in element.args))
            return _with_plain_conditions(binder._replace(letters=letters))
        if (
            element.name
            and element in binder.letters
            and group.op == "set of"
            and element.name not in group.free
        ):
            inner = binder_of(group)
            new = [terms.fresh_variable(x.name, taken - element.free) for x in inner.letters]
            if inner.letters != (inner.body,) and binder.op in ("sum", "prod"):
                continue  # two of the inner letter's values may give one element
            renamed = {x.name: y for x, y in zip(inner.letters, new, strict=True)}
            values = {element.name: terms.substitute(inner.body, renamed)}
            said = terms.substitute(inner.condition, renamed)
        else:
            continue
        rest = terms.substitute(Term("where", terms.conjunction(*others), binder.body), values)
        letters = (*(x for x in binder.letters if x.name not in values), *new)
        plainer = Binder(binder.op, letters, terms.conjunction(said, rest.args[0]), rest.args[1])
        return _with_plain_conditions(plainer)
    return binder


def _nested(lowering: Lowering, op: str, letters: list[Term], conditions: list[Term], body: Term) -> Term:
    letter, *later = letters
    unbound = Term("list", *later).free
    own = [part for part in conditions if part.free.isdisjoint(unbound)]
    limits, guards = _range_of(lowering, op, letter, own)
    if guards and op in terms.EXTREMES:
        limits, guards = (), own
    is_index = bool(limits) and limits[0].op != "Members"
    missing = None
    left_out = _left_out(letter, guards, body) if op == "Sum" and is_index and not later else None
    if left_out and lowering.is_integer(lowering.number(left_out)):
        is_presumed = guards.pop() in terms.subterms(lowering.claim) and left_out.name not in lowering.bound
        written = lowering.survey.ranges.get(stem_of(letter), set())
        is_presumed &= left_out not in lowering.survey.limited and len(written) <= 1
        is_presumed &= all(_is_full(letter, x) for x in written)
        term = terms.substitute(body, {letter.name: left_out})
        missing = _term_at(lowering, left_out, limits, term, is_presumed=is_presumed)
    variable = bound_variable(lowering, letter, is_index=is_index)
    parts = {
        x.name: lowering.unknown_of(f"part {number}", [variable], lowering.sort(x))
        for number, x in enumerate(letter.args, 1)
    }
    with lowering.binding(parts or {letter.name: variable}, partial(_for_all, variable, limits)):
        guard = lowering.statement(terms.conjunction(*guards)) if guards else TRUE
        if later:
            value = _nested(lowering, op, later, [part for part in conditions if part not in own], body)
        else:
            value = lowering.statement(body) if op in terms.QUANTIFIERS else lowering.term(body)
    whole = _closed(op, value, guard, variable, limits)
    return whole - missing if missing else whole


def _left_out(letter: Term, guards: list[Term], body: Term) -> Term | None:
    """The i of a sum over j != i, unless it may be left out because its term has no value."""
    others = [x for guard in guards if guard.op == "Ne" for x in guard.args if x is not letter]
    slanted = (x.args[-1] for x in terms.subterms(body) if x.op in ("/", "**"))
    is_total = body.ops <= _TOTAL and all(x.op == "number" and x.value > 0 for x in slanted)
    return others[0] if len(guards) == len(others) == 1 and others[0].name and is_total else None


def _term_at(lowering: Lowering, index: Term, limits: Limits, value: Term, *, is_presumed: bool) -> Term:
    """A step would not leave out an index, of which nothing else is said, that is not in the range."""
    within = terms.conjunction(*terms.within(lowering.number(index), *limits))
    if not is_presumed:
        return Term("Piecewise", within, lowering.term(value), ZERO)
    lowering.fact(within)
    return lowering.term(value)


def _closed(op: str, value: Term, guard: Term, variable: Term, limits: Limits) -> Term:
    if not limits and op in terms.EXTREMES:
        return Term(f"{op}Real", Term("Where", guard, value), variable)
    if guard is not TRUE and op in _ADDING:
        value = Term("Piecewise", guard, value, ZERO if op == "Sum" else ONE)
    elif guard is not TRUE and limits:
        value = Term("Implies" if op == "ForAll" else "And", guard, value)
    elif guard is not TRUE:
        value = Term("ITE", guard, value, TRUE if op == "ForAll" else FALSE)
    return Term(op, value, variable, *limits) if limits else Term(f"{op}Real", value, variable)


def _for_all(variable: Term, limits: Limits, statement: Term) -> Term:
    return (
        _closed("ForAll", statement, TRUE, variable, limits) if variable.name in statement.free else statement
    )


def over(lowering: Lowering, letter: Term, limits: Limits, read: Callable[[Term], Term]) -> tuple[Term, Term]:
    """What `read` gives of the letter's variable, with the letter bound; and that variable."""
    variable = bound_variable(lowering, letter, is_index=False)
    with lowering.binding({letter.name: variable}, partial(_for_all, variable, limits)):
        return read(variable), variable


def bound_variable(lowering: Lowering, letter: Term, *, is_index: bool) -> Term:
    """Its name is no free letter's, or the prover would take a fact about that for one about all values."""
    is_vector = not is_index and lowering.sort(letter) in ARRAYS
    shadowed = lowering.bound.get(letter.name)
    wanted = public_name(letter.name or "pair") + "'" * (letter.name in lowering.survey.free)
    name = lowering.names.of(("bound", letter, is_index, is_vector, shadowed), wanted)
    if is_index or is_vector:
        lowering.declared["indices" if is_index else "vectors"].add(name)
    return terms.variable(name)


def _range_of(lowering: Lowering, op: str, letter: Term, own: list[Term]) -> tuple[Limits, list[Term]]:
    """The kernel's limits, and the conditions that they do not express."""
    for condition in own:
        is_range = condition.op in ("range", r"\in") and condition.args[0] is letter
        if is_range and (limits := _limits(lowering, op, Term(condition.op, *condition.args[1:]))):
            return limits, [part for part in own if part is not condition]
    low, high = (_ends(letter, own, side) for side in (0, 1))
    counts = letter.name in lowering.survey.integers or (op in _ADDING and low and not high[1:])
    if counts and low and (high or op in terms.QUANTIFIERS or _is_only_limit(own, low)):
        last = _last_within(lowering, *high[0], -1) if high else INFINITY
        if limits := _unless_endless(op, _last_within(lowering, *low[0], 1), last):
            return limits, [part for part in own if part not in (low[0][0], high and high[0][0])]
    is_placed = any(part.op in ("range", r"\in") and part.args[0] is letter for part in own)
    usual = lowering.survey.ranges.get(stem_of(letter)) or _range_beside(lowering, letter, own)
    if not is_placed and op not in terms.QUANTIFIERS and len(usual) == 1:
        (only,) = usual
        is_whole = only.op == "range" or lowering.sort(only.args[0]) is Sort.SET
        if is_whole and _is_full(letter, only) and (limits := _limits(lowering, op, only)):
            lowering.doubt(f"the range of {public_name(letter.name)} is not written")
            return limits, own
    if not is_placed and op not in terms.QUANTIFIERS:
        lowering.doubt(f"the range of {public_name(letter.name)} is not written")
    is_summed = op in terms.EXTREMES and not own and stem_of(letter) in lowering.survey.summed_bare
    is_shifted = op in terms.QUANTIFIERS and not own and _is_shifted(letter, lowering.claim)
    if op in _ADDING or is_summed or is_shifted:
        stem = lowering.survey.twins.get(stem_of(letter), stem_of(letter))
        wanted = "everything" if is_placed else f"range of {public_name(stem)}"
        whole = ranges.new_set(lowering, (wanted, lowering.sort(letter) in ARRAYS), wanted)
        return (Term("Members", whole),) * 2, own
    if op in terms.QUANTIFIERS and letter.name in lowering.survey.integers:
        return (-INFINITY, INFINITY), own
    return (), own


def _is_shifted(letter: Term, claim: Term) -> bool:
    """Over all integers the union of the E_{i+1} would be that of the E_i, which no paper means."""
    binders = (x for x in terms.subterms(claim) if x.op in ("union", "intersection", "for all", "exists"))
    scripts = (x.args[1:] for binder in binders for x in terms.subterms(binder) if x.op in DRESSINGS)
    return any(letter.name in x.free and x.op in ("+", "neg") for script in scripts for x in script)


def _range_beside(lowering: Lowering, letter: Term, own: list[Term]) -> set[Term]:
    """In a sum over j != i or i < j, the j runs as the i does."""
    compared = {x for part in own if part.op in terms.RELATIONS and letter in part.args for x in part.args}
    return set[Term]().union(*(lowering.survey.ranges.get(stem_of(x), ()) for x in compared))


def _is_full(letter: Term, usual: Term) -> bool:
    return ranges.may_be_elided(Term(usual.op, letter, *usual.args))


def _limits(lowering: Lowering, op: str, within: Term) -> Limits:
    ends = within.args if within.op == "range" else ranges.integer_limits(lowering, *within.args)
    if ends is None:
        named = ranges.named_set(lowering, *within.args)
        return (Term("Members", named),) * 2 if named else ()
    return _unless_endless(op, lowering.count(ends[0], "ceiling"), lowering.count(ends[1]))


def _unless_endless(op: str, low: Term, high: Term) -> Limits:
    is_endless = terms.is_infinite(low) or (op == "Product" and terms.is_infinite(high))
    return () if is_endless and op in _ADDING else (low, high)


def _ends(letter: Term, conditions: list[Term], side: int) -> list[tuple[Term, Term]]:
    """The conditions that limit the letter from below (side 0) or above, each with its limit."""
    ordered = ((part, terms.ordered(part)) for part in conditions)
    return [
        (part, sides[side])
        for part, sides in ordered
        if part.op in terms.INEQUALITIES and sides[1 - side] is letter and letter.name not in sides[side].free
    ]


def _is_only_limit(conditions: list[Term], low: list[tuple[Term, Term]]) -> bool:
    """k >= 1 runs for ever, but j > i ends where i does."""
    return not low[0][1].free and len(low) == 1 and bool(conditions)


def _last_within(lowering: Lowering, condition: Term, limit: Term, inwards: int) -> Term:
    """The integer nearest to the limit that meets the condition. `inwards` is 1 from a lower limit, or -1."""
    is_strict = "=" not in condition.op and not terms.is_infinite(limit)
    end = lowering.count(limit, "floor" if is_strict == (inwards > 0) else "ceiling", is_threshold=True)
    return terms.folded("+", end, terms.number(inwards)) if is_strict else end


def _claim_text_binder(lowering: Lowering, phrase: Term) -> Term:
    """One of the kernel's own, from an option."""
    body, letter, *ends = phrase.args
    if ends and ends[0].op == "Members":
        if (named := ranges.named_set(lowering, *ends[0].args)) is None:
            raise InputError("the set of a range is one name")
        limits: Limits = (Term("Members", named),) * 2
    else:
        limits = tuple(map(lowering.count, ends))
    variable = bound_variable(lowering, letter, is_index=bool(ends) and ends[0].op != "Members")
    with lowering.binding({letter.name: variable}, partial(_for_all, variable, limits)):
        value = lowering.statement(body) if body.is_statement else lowering.term(body)
    return Term(phrase.op, value, variable, *limits)


HANDLERS: dict[str, Handler] = dict.fromkeys(_OPERATORS, _binder) | dict.fromkeys(
    terms.BINDERS, _claim_text_binder
)
