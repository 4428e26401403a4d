"""The terms of a proof with the claim's sets put back: the reverse of `kernel.language.sets`."""

from collections.abc import Iterator, Mapping, Set
from typing import Any

from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import FALSE, TRUE, ZERO, Term
from boundkit.kernel.language.unfolding import Unfolding
from boundkit.prover.written_point import declared_in, signatures_of, statements_of


class WrittenSets:
    def __init__(self, problem: Mapping[str, Any]) -> None:
        statements = statements_of(problem)
        plain = Unfolding(statements, declared_in(problem))
        self.sets, self.signatures = plain.sets, signatures_of(statements)
        self.names = {count: Term("Size", _whole(name)) for name, count in self.sets.sizes.items()}
        self.examples = {
            name: terms.fresh_variable(f"{name.lower()}0", plain.names.taken)
            for name in self.sets.mentioned
            if name not in self.sets.finite
        }
        self.names |= {terms.variable(f"some {name}"): x for name, x in self.examples.items()}

    def preface(self, used: Set[str], counts: bool) -> Iterator[tuple[str, dict[str, Term]]]:
        """Sentences for a proof that has `used` these names, and perhaps `counts` along ranges."""
        for name in self.sets.mentioned:
            fields = {"set": terms.variable(name)}
            if name in self.examples and f"some {name}" in used:
                yield "Let {x} be an element of {set}.", fields | {"x": self.examples[name]}
            elif (size := self.sets.sizes.get(name)) and (name in used or (counts and size.name in used)):
                ends = {"first": self.sets.element(name, terms.ONE), "last": self.sets.element(name, size)}
                yield "Write {first} to {last} for the elements of {set}.", fields | ends

    def written(self, term: Term) -> Term:
        """The arguments are in written form already."""
        match term.op, term.args:
            case "variable", _:
                return self.names.get(term, term)
            case (("entry" | "call"), _) if term.name in self.signatures:
                return self._as_claimed(term, *self.signatures[term.name])
            case (((">" | "<=") as op), (call, terms.ZERO)) if call.name in self.examples:
                return _membership(call, is_true=op == ">")
            case ((("<" | ">=") as op), (terms.ZERO, call)) if call.name in self.examples:
                return _membership(call, is_true=op == "<")
            case "And", _:
                return self._with_members(terms.conjuncts(term))
            case _, (body, h, terms.ONE, size) if term.op in terms.BINDERS and size.op == "Size":
                return self._over_finite(term, body, h, size.args[0])
            case _, (body, h) if term.op in terms.OVER_REALS | terms.REAL_EXTREMES:
                return _over_any(term, body, h)
        return term

    def _as_claimed(self, term: Term, op: str, indices: int, count: int) -> Term:
        """With the claim's brackets and order. In proofs, an index in an infinite set comes last."""
        if count != len(term.args):
            return term
        sets_at = [self.sets.uses.sets_at((term.name, place)) for place in range(count)]
        order = sorted(
            range(count), key=lambda place: place >= indices or not sets_at[place] <= self.sets.finite
        )
        return Term(
            op, *(term.args[order.index(place)] for place in range(count)), name=term.name, indices=indices
        )

    def _with_members(self, parts: list[Term]) -> Term:
        """1 <= h <= Size(S) says that h is in S, if the elements are just those numbers."""
        for part in list(parts):
            h, size = part.args if part.op == "<=" else (ZERO, ZERO)
            low = terms.relation(1, "<=", h)
            if size.op == "Size" and low in parts and part in parts:
                element = self.sets.element(size.args[0].name, h)
                parts = [Term("In", element, *size.args) if x is part else x for x in parts if x is not low]
        return terms.conjunction(*parts)

    def _over_finite(self, binder: Term, body: Term, h: Term, group: Term) -> Term:
        """Unless the body looks at the place of an element in the list."""
        if (element := self.sets.element(group.name, h)) is not h:
            if h.name in terms.replaced(body, {element: ZERO}).free:
                return binder
            body = terms.replaced(body, {element: h})
        elif _counts_with(h, body):
            return binder
        return Term(binder.op, body, h, *[Term("Members", group)] * 2)


def _whole(name: str) -> Term:
    return Term("whole", name=name)


def _membership(call: Term, is_true: bool) -> Term:
    statement = Term("In", *call.args, _whole(call.name))
    return statement if is_true else Term("Not", statement)


def _over_any(binder: Term, body: Term, h: Term) -> Term:
    otherwise = {"ForAllReal": (TRUE,), "ExistsReal": (FALSE,)}.get(binder.op, ())
    if body.op not in ("ITE", "Where") or body.args[2:] != otherwise:
        return binder
    guard, value = body.args[:2]
    if guard.op != "In" or guard.args[0] is not h:
        return binder
    return Term(binder.op.removesuffix("Real"), value, h, *[Term("Members", guard.args[1])] * 2)


def _counts_with(h: Term, term: Term) -> bool:
    """Whether h is more than an argument, or a side of an equation."""
    allowed = term.name or term.op in ("Eq", "Ne", "In")
    parts = (term.args[0], *term.args[2:]) if term.op in terms.BINDERS else term.args
    return term is h or any(
        _counts_with(h, x) for x in parts if h.name in x.free and not (allowed and x is h)
    )
