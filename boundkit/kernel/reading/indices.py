"""Assumptions such as `e[j] <= M`, which hold for every index that their guards, such as `j >= 1`, allow."""

import itertools
from collections.abc import Collection, Iterable, Iterator
from fractions import Fraction

from boundkit.errors import InputError
from boundkit.kernel.language import terms
from boundkit.kernel.language.claims import MEANS
from boundkit.kernel.language.sorts import is_plainly_defined, is_plainly_integer
from boundkit.kernel.language.spaces import PROPERTIES
from boundkit.kernel.language.terms import INFINITY, Term

_MOST_DERIVED_GUARDS = 16
_INDEXED = ("Sum", "Product", "ForAll", "Supremum", "Infimum")
_LINEAR = {"<=", "+", "neg", "variable", "number"}


def running_binders(wholes: Iterable[Term]) -> list[Term]:
    """Exists counts only within a mean, where it is a union. Elsewhere an assumption may name its witness."""
    parts = [part for whole in wholes for part in terms.subterms(whole)]
    unions = [p for mean in parts if mean.op in MEANS for p in terms.subterms(mean) if p.op == "Exists"]
    return [part for part in parts if part.op in _INDEXED or part in unions]


def bound_names(wholes: Iterable[Term]) -> set[str]:
    return {binder.args[1].name for binder in running_binders(wholes) if not terms.set_of(binder)}


def with_ranges(term: Term, integers: Collection[str]) -> Term:
    """In ForAll(..., x), x is an integer if it is declared one or is a subscript. A premise is a guard."""
    if term.ops.isdisjoint(terms.OVER_REALS | terms.REAL_EXTREMES):
        return term
    if term.op in terms.REAL_EXTREMES:
        return _extreme_with_range(term, integers)
    if term.op not in terms.OVER_REALS:
        return terms.rebuild(term, lambda arg: with_ranges(arg, integers))
    x = term.args[1]
    is_whole = x.name in integers or terms.is_subscript(x, term.args[0])
    body = with_ranges(term.args[0], [*integers, *[x.name] * is_whole])
    if (
        term.op == "ForAllReal"
        and body.op == "Implies"
        and (is_whole or not is_plainly_defined(body, {*integers}))
    ):
        body = Term("ITE", *body.args, terms.TRUE)
    if not is_whole:
        return Term(term.op, body, x)
    if term.op == "ForAllReal" and body.op == "ITE" and body.args[2] is terms.TRUE:
        lows, highs, others = _sorted_guards(terms.conjuncts(body.args[0]), x, {*integers, x.name})
        body = Term("ITE", terms.conjunction(*others), *body.args[1:]) if others else body.args[1]
        return Term("ForAll", body, x, _extreme("Max", lows, -INFINITY), _extreme("Min", highs, INFINITY))
    return Term(term.op.removesuffix("Real"), body, x, -INFINITY, INFINITY)


def _extreme_with_range(term: Term, integers: Collection[str]) -> Term:
    x = term.args[1]
    is_whole = x.name in integers or terms.is_subscript(x, term.args[0])
    guarded = with_ranges(term.args[0], [*integers, *[x.name] * is_whole])
    if not is_whole:
        return Term(term.op, guarded, x)
    guards = [guard for guard in terms.conjuncts(guarded.args[0]) if guard is not terms.TRUE]
    lows, highs, others = _sorted_guards(guards, x, {*integers, x.name})
    if others:
        raise InputError(f"{x} is an integer, so its range in {term} may have only limits, as in {x} >= 1")
    ends = _extreme("Max", lows, -INFINITY), _extreme("Min", highs, INFINITY)
    return Term(term.op.removesuffix("Real"), guarded.args[1], x, *ends)


def opened(claim: Term, taken: Collection[str], vectors: Collection[str] = ()) -> Term:
    """A claim is about all real values of its variables already, and a counterexample should give them."""
    while claim.op == "ForAllReal":
        x = terms.fresh_variable(claim.args[1].name, claim.free.union(taken))
        if x is not claim.args[1] and not {x.name, claim.args[1].name}.isdisjoint(vectors):
            break  # the new name would be of another sort
        claim = terms.instance(claim, x)
        if claim.op == "ITE" and claim.args[2] is terms.TRUE and is_plainly_defined(claim.args[0], set()):
            return Term("Implies", *claim.args[:2])
    return claim


def fixed_subscripts(assumptions: Iterable[Term]) -> list[str]:
    """An assumption about `e[k]` is true only where k is an integer."""
    plain = (part for whole in assumptions for part in terms.conjuncts(whole) if part.op in terms.RELATIONS)
    entries = (p for whole in plain for p in terms.subterms(whole, under_binders=False) if p.op == "entry")
    return [arg.name for entry in entries for arg in entry.args if arg.op == "variable"]


def quantified(
    assumptions: list[Term], names: Collection[str], integers: Collection[str]
) -> list[list[Term]]:
    """What each assumption says, if it speaks of every integer value of those `names` that index a family.

    A guard mentions such an index and no family. One that stands beside a statement about its index, in one
    assumption, limits that assumption alone. Any other limits them all.
    """
    split = [terms.conjuncts(assumption) for assumption in assumptions]
    scalar = [part for parts in split for part in parts if not applies(part, names)]
    indices = _linked([part for parts in split for part in parts if applies(part, names)], scalar, names)
    whole = {*integers, *indices}
    own_guards, shared_guards = [], []
    for parts in split:
        guards = [part for part in parts if not applies(part, names) and part.free & indices]
        own = _linked([part for part in parts if applies(part, names)], guards, indices)
        own_guards.append([guard for guard in guards if guard.free & own])
        shared_guards += [guard for guard in guards if not guard.free & own]
    return [
        [
            _for_all(part, indices, own + shared_guards, whole)
            for part in parts
            if applies(part, names) or not part.free & indices
        ]
        if assumption.free & indices
        else [assumption]
        for assumption, parts, own in zip(assumptions, split, own_guards, strict=True)
    ]


def grouped_in_turn(assumptions: list[Term], indices: set[str]) -> list[Term]:
    """Where guards and statements take turns twice or more, each run of guards with its statements."""
    about = [assumption for assumption in assumptions if assumption.free & indices]
    runs = [
        terms.conjunction(*run)
        for _, run in itertools.groupby(about, key=lambda part: applies(part, indices))
    ]
    return [terms.conjunction(*runs[place : place + 2]) for place in range(0, len(runs), 2) if runs[3:]]


def applies(statement: Term, indices: Collection[str]) -> bool:
    """Whether it speaks of a family or a function. A mean with an index inside it is one too."""
    if not statement.ops.isdisjoint(("entry", "call", "Gradient", *PROPERTIES)):
        return True
    return any(part.op in MEANS and not part.free.isdisjoint(indices) for part in terms.subterms(statement))


def _linked(statements: list[Term], guards: list[Term], names: Collection[str]) -> set[str]:
    """The names in the statements, and those that a chain of guards ties to them."""
    found: set[str] = set()
    while new := {name for part in statements for name in part.free if name in names} - found:
        found |= new
        statements = [guard for guard in guards if guard.free & new]
    return found


def _for_all(statement: Term, indices: set[str], guards: list[Term], integers: set[str]) -> Term:
    """Bind the indices from the inside out, by Fourier and Motzkin's elimination.

    An index that only guards mention needs no binder: it has a value when no lower limit is above an upper.
    """
    names = _linked([statement], guards, indices)
    guards = [guard for guard in guards if guard.free & names]
    if names and statement.op == "Implies" and not applies(statement.args[0], indices):
        guards, statement = guards + terms.conjuncts(statement.args[0]), statement.args[1]
    for name in sorted(names, key=lambda name: (name in statement.free, name)):
        index = terms.variable(name)
        lows, highs, others = _sorted_guards(
            [guard for guard in guards if name in guard.free], index, integers
        )
        guards = [guard for guard in guards if name not in guard.free]
        few = len(lows) * len(highs) <= _MOST_DERIVED_GUARDS
        not_empty = [terms.relation(low, "<=", high) for low in lows for high in highs] * few
        if others:
            statement = _guarded(statement, others)
        if name in statement.free or not few:
            limits = _extreme("Max", lows, -INFINITY), _extreme("Min", highs, INFINITY)
            statement = Term("ForAll", statement, index, *limits)
            # These add nothing, but give the outer indices finite ranges, which can be evaluated.
            not_empty = [guard for guard in not_empty if guard.free & names and guard.ops <= _LINEAR]
        guards += not_empty
    return _guarded(statement, guards) if guards else statement


def _guarded(statement: Term, guards: list[Term]) -> Term:
    """Implies needs its conclusion defined everywhere, and a mean is taken to exist only under its guard."""
    if statement.ops.isdisjoint(MEANS):
        return Term("Implies", terms.conjunction(*guards), statement)
    return Term("ITE", terms.conjunction(*guards), statement, terms.TRUE)


def _sorted_guards(
    guards: list[Term], index: Term, integers: set[str]
) -> tuple[list[Term], list[Term], list[Term]]:
    """The least and the greatest values that the guards allow the index, and the guards of other forms."""
    lows, highs, others = [], [], []
    for guard in guards:
        if guard.op not in terms.INEQUALITIES:
            others.append(guard)
            continue
        small, large = guard.args if guard.op[0] == "<" else reversed(guard.args)
        gap, strict = [*_summands(large), *_summands(small, negated=True)], guard.op in ("<", ">")
        varying = [part for part in gap if index.name in part.free]
        rest = [part for part in gap if index.name not in part.free]
        if varying == [index]:
            lows.append(_integer_limit([-part for part in rest], 1, strict, integers))
        elif varying == [-index]:
            highs.append(_integer_limit(rest, -1, strict, integers))
        else:
            others.append(guard)
    return list(dict.fromkeys(lows)), list(dict.fromkeys(highs)), others


def _summands(term: Term, negated: bool = False) -> Iterator[Term]:
    if term.op in ("+", "neg"):
        for arg in term.args:
            yield from _summands(arg, negated != (term.op == "neg"))
    else:
        yield -term if negated else term


def _integer_limit(summands: list[Term], inward: int, strict: bool, integers: set[str]) -> Term:
    """The first integer at the sum, or past it if `strict`, going up (`inward` is 1) or down (-1)."""
    constant = sum((part.value for part in summands if part.op == "number"), Fraction(0))
    varying = sorted((part for part in summands if part.op != "number"), key=lambda part: part.op == "neg")
    if not is_plainly_integer(limit := terms.add(*varying, terms.number(constant)), integers):
        varying, constant = [Term("ceiling" if (inward > 0) != strict else "floor", limit)], Fraction(0)
    return terms.add(*varying, terms.number(constant + inward * strict))


def _extreme(op: str, limits: list[Term], default: Term) -> Term:
    return Term(op, *limits) if len(limits) > 1 else limits[0] if limits else default
