"""The names that a derivation defines with `where`, and puts their formulas in place of."""

from contextlib import suppress
from functools import lru_cache

from boundkit.errors import InputError
from boundkit.kernel.language import terms
from boundkit.kernel.language.claims import MAX_DEPTH, MAX_LENGTH
from boundkit.kernel.language.terms import Term


class Abbreviations:
    def __init__(self) -> None:
        self._bodies: dict[str, Term] = {}

    def add(self, name: str, body: Term) -> bool:
        """Whether it can be used, which it cannot if it goes round in a circle."""
        with suppress(InputError):
            if name not in _variables(self.expand(body)):
                self._bodies[name] = body
        return name in self._bodies

    def _used_in(self, term: Term) -> list[str]:
        return sorted(_variables(term) & self._bodies.keys(), reverse=True)

    def refuse_capture(self, term: Term) -> None:
        """With y = x**2, the y in an integral over x may vary, or keep the value that it has outside."""
        for part in (part for part in terms.subterms(term) if part.op in terms.BINDERS):
            body, index = part.args[:2]
            for name in self._used_in(body):
                if index.name != name and index.name in self.expand(self._bodies[name]).free:
                    of_calculus = part.op == "AsFunction"
                    word = "derivative, integral or limit" if of_calculus else part.op.removesuffix("Real")
                    short = terms.variable(name)
                    raise InputError(
                        f"{short} depends on {index}, so write it out inside the {word} over {index}"
                    )

    def expand(self, term: Term) -> Term:
        for _ in range(MAX_DEPTH):
            before = term
            for name in self._used_in(before):
                term = terms.substitute(term, {name: terms.Lambda(terms.variable(name), self._bodies[name])})
                if term.depth > MAX_DEPTH or _size(term) > MAX_LENGTH // 5:
                    raise InputError("with its definitions written out it is too large")
            if term is before:
                return term
        raise InputError("its definitions are nested too deep")


def _variables(term: Term) -> frozenset[str]:
    return term.free & {name for name, (op, *_) in term.symbols if op == "variable"}


@lru_cache(maxsize=MAX_LENGTH)
def _size(term: Term) -> int:
    return 1 + sum(map(_size, term.args))
