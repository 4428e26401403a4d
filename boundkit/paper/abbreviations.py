"""The names that a derivation defines with `where`, and puts their formulas in place of."""

from collections.abc import Mapping
from functools import lru_cache
from graphlib import CycleError, TopologicalSorter

from boundkit.errors import InputError
from boundkit.kernel.language import terms
from boundkit.kernel.language.claims import MAX_DEPTH, MAX_LENGTH
from boundkit.kernel.language.terms import Term


class Abbreviations:
    def __init__(self, bodies: Mapping[str, Term]) -> None:
        self._values: dict[str, Term] = {}  # each with the others written out
        needs = {name: sorted(_variables(body) & bodies.keys()) for name, body in bodies.items()}
        try:
            for name in TopologicalSorter(needs).static_order():
                self._values[name] = self.expand(bodies[name])
        except CycleError as error:
            raise InputError(f"{error.args[1][0]} is defined in terms of itself") from None

    def _used_in(self, term: Term) -> list[str]:
        return sorted(filter(self._values.__contains__, _variables(term)), reverse=True)

    def refuse_capture(self, term: Term) -> None:
        """With y = x**2, the y in an integral over x may vary, or keep the value that it has outside."""
        for part in (part for part in terms.subterms(term) if part.op in terms.BINDERS):
            body, index = part.args[:2]
            for name in self._used_in(body):
                if index.name != name and index.name in self._values[name].free:
                    of_calculus = part.op == "AsFunction"
                    word = "derivative, integral or limit" if of_calculus else part.op.removesuffix("Real")
                    short = terms.variable(name)
                    raise InputError(
                        f"{short} depends on {index}, so write it out inside the {word} over {index}"
                    )

    def expand(self, term: Term) -> Term:
        values = {
            name: terms.Lambda(terms.variable(name), self._values[name]) for name in self._used_in(term)
        }
        found = terms.substitute(term, values)
        if values and found.depth > MAX_DEPTH // 2:  # in a long run of them, (a + 1) + 1 has to become a + 2
            found = _flattened(found)
        if values and (found.depth > MAX_DEPTH or _size(found) > MAX_LENGTH // 5):
            raise InputError("with its definitions written out it is too large")
        return found


def _variables(term: Term) -> frozenset[str]:
    return term.free & {name for name, (op, *_) in term.symbols if op == "variable"}


def _flattened(term: Term) -> Term:
    term = terms.rebuild(term, _flattened)
    if term.op not in ("+", "*"):
        return term
    parts = (terms.add if term.op == "+" else terms.multiply)(*term.args)
    if parts.op != term.op:
        return parts
    return terms.folded(
        term.op, *sorted(parts.args, key=lambda part: (part.op == "number") == (term.op == "+"))
    )


@lru_cache(maxsize=MAX_LENGTH)
def _size(term: Term) -> int:
    return 1 + sum(map(_size, term.args))
