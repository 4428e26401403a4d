"""The terms of a proof as a person would write them: the reverse of elaboration and of normal forms."""

import re
from collections.abc import Collection, Iterable, Mapping
from fractions import Fraction
from functools import cached_property
from itertools import accumulate
from typing import Any

from boundkit.errors import InputError
from boundkit.kernel.language import terms
from boundkit.kernel.language.claims import ANY_FUNCTIONS, read_term
from boundkit.kernel.language.probability import ALL_MEANS
from boundkit.kernel.language.terms import Term
from boundkit.kernel.language.vectors import gradient_name
from boundkit.prover.written_sets import WrittenSets

_AT_AN_OUTCOME = re.compile(r"\((ω\d*)\)")
_TERM_START = re.compile(r"`[^`]+`|\b[^\W\d]\w*(?=[(\[])")
_HALF = terms.number(Fraction(1, 2))
_OF_RANDOM_VARIABLES = (*ALL_MEANS, "AlmostAll", "HasLaw", "AreIndependent", "IndependentEntries")


def outcomes_in(wholes: Iterable[Term]) -> set[str]:
    """The names that these terms bind as outcomes."""
    found: set[str] = set()
    about_random = [whole for whole in wholes if not whole.ops.isdisjoint(_OF_RANDOM_VARIABLES)]
    for part in terms.subterms(Term("Together", *about_random)):
        groups = list(part.args) if part.op in _OF_RANDOM_VARIABLES else []
        while groups:
            group = groups.pop()
            found.update([group.args[1].name] if group.op == "AsFunction" else [])
            groups += group.args if group.op in ("Together", "Entries") else ()
    return found


def _end_of_term(text: str, end: int) -> int:
    """The place after the brackets that follow a name, as far as they close."""
    while text[end : end + 1] in ("(", "["):
        depths = accumulate((sign in "([") - (sign in ")]") for sign in text[end:])
        end += next((count for count, depth in enumerate(depths, 1) if not depth), len(text))
    return end


class WrittenForm:
    """`problem` has the keys of a certificate that say what the claim is."""

    def __init__(self, problem: Mapping[str, Any], outcomes: Collection[str] = ()) -> None:
        self.outcomes, self.events = {*outcomes}, problem.get("events", ())
        self.problem = problem
        self.gradients = {gradient_name(name): name for name in problem.get("functions", ())}
        self._known: dict[Term, Term] = {}

    @cached_property
    def sets(self) -> WrittenSets | None:
        return WrittenSets(self.problem) if self.problem.get("sets") else None

    def prose(self, message: str) -> str:
        """A message of the kernel or of a tactic, with the terms that it quotes in written form."""
        self.outcomes |= {*_AT_AN_OUTCOME.findall(message)}
        done, rest = "", message
        while found := _TERM_START.search(rest):
            end = _end_of_term(rest, found.end())
            try:
                term = read_term(rest[found.start() : end], ANY_FUNCTIONS)
                self.outcomes |= outcomes_in([term])
                shown = rest[found.start() : end] if self(term) is term else self.text(term)
            except InputError:  # it may have been cut short
                end, shown = found.end(), found[0]
            done, rest = done + rest[: found.start()] + shown, rest[end:]
        return _AT_AN_OUTCOME.sub("", done + rest)

    def text(self, term: Term) -> str:
        return _spelled(self(term))

    def __call__(self, term: Term) -> Term:
        if term not in self._known:
            found = _familiar(self._with_arithmetic(self._implicit(terms.rebuild(term, self))))
            self._known[term] = self.sets.written(found) if self.sets else found
        return self._known[term]

    def _with_arithmetic(self, term: Term) -> Term:
        """Vectors have the signs that numbers have."""
        match term.op, term.args:
            case "VectorAdd", parts:
                return terms.add(*sorted(parts, key=lambda part: part.text[0] == "-"))
            case "Scaled", (factor, vector):
                size = _size_if_negative(factor)
                multiple = _product(((size or factor), vector))
                return terms.ZERO if factor is terms.ZERO else -multiple if size else multiple
            case "VectorSum", _:
                return Term("Sum", *term.args)
            case "Inner", (u, v) if u is v:
                return Term("Norm", u) ** 2
            case "call", (*indices, x) if term.name in self.gradients:
                return Term(
                    "Gradient",
                    Term("whole", *indices, name=self.gradients[term.name], indices=len(indices)),
                    x,
                )
        return term

    def _implicit(self, term: Term) -> Term:
        """Without the outcome. The arguments are in written form already."""
        match term.op, term.args:
            case "call", (*indices, last) if self._is_outcome(last) and len(indices) == term.indices:
                return Term("entry" if indices else "variable", *indices, name=term.name)
            case "call", (*others, last) if self._is_outcome(last):
                return Term("call", *others, name=term.name, indices=term.indices)
            case "AsFunction", (body, outcome) if self._is_outcome(outcome):
                return body
            case "AlmostAll", (statement,):
                return statement
            case "VectorMean", (body,):
                return Term("Expectation", body)
            case "VectorMeanGiven", (body, _, given):
                return Term("Expectation", body, _member(given))
            case "MeanOf", (body,):
                return _mean(body)
            case "MeanGiven", (body, _, given):
                return _mean(body, _member(given))
            case (("AreIndependent" | "IndependentEntries"), members):
                return Term("Independent", *map(_member, members))
            case "HasLaw", (member, law):
                return Term("Distributed", member, law)
            case "Entries", (member, index, low, high) if terms.is_infinite(low) and terms.is_infinite(high):
                return _whole_family(_member(member), index) or term
            case ((">" | "<=") as op, (symbol, terms.ZERO)) if self._is_event(symbol):
                return Term("Occurs", symbol) if op == ">" else Term("Not", Term("Occurs", symbol))
            case (("<" | ">=") as op, (terms.ZERO, symbol)) if self._is_event(symbol):
                return Term("Occurs", symbol) if op == "<" else Term("Not", Term("Occurs", symbol))
            case "/", (part, chance) if chance.op == "Probability" and len(chance.args) == 1:
                return _given_event(part, chance.args[0]) or term
        return term

    def _is_outcome(self, term: Term) -> bool:
        return term.op == "variable" and term.name in self.outcomes

    def _is_event(self, term: Term) -> bool:
        return term.op in ("variable", "entry") and term.name in self.events


def _member(group: Term) -> Term:
    return group.args[0] if terms.is_indicator(group) and group.args[0].op == "Occurs" else group


def _whole_family(member: Term, index: Term) -> Term | None:
    symbol = member.args[0] if member.op == "Occurs" else member
    return Term("whole", name=symbol.name) if symbol.op == "entry" and symbol.args == (index,) else None


def _mean(body: Term, *given: Term) -> Term:
    if body.op == "number":
        return body
    if terms.is_indicator(body):
        return Term("Probability", body.args[0], *given)
    is_square = body.op == "**" and body.args[1] is terms.number(2)
    factors = body.args[:1] if is_square else body.args if body.op == "*" and len(body.args) == 2 else ()
    for sides in (factors, [*map(_opposite, factors)]):
        centred = [number for side in sides if (number := _centred(side, given))]
        if sides and len(centred) == len(sides):
            return Term("Variance" if is_square else "Covariance", *centred, *given)
    return Term("Expectation", body, *given)


def _opposite(term: Term) -> Term:
    return terms.add(*(-part for part in (*term.args[1:], term.args[0]))) if term.op == "+" else -term


def _centred(term: Term, given: tuple[Term, ...]) -> Term | None:
    """The t of t - Expectation(t)."""
    if term.op != "+":
        return None
    number = terms.add(*term.args[:-1])
    return number if term.args[-1] is -_mean(number, *given) else None


def _given_event(part: Term, event: Term) -> Term | None:
    """The mean whose quotient by the event's probability this is."""
    if len(part.args) != 1 or not part.args[0].args:
        return None
    op, (*rest, last) = part.args[0].op, part.args[0].args
    if (part.op, op) == ("Probability", "And") and last is event and rest:
        return Term(part.op, terms.conjunction(*rest), event)
    if (part.op, op) == ("Expectation", "*") and last is terms.indicator(event) and rest:
        return Term(part.op, terms.multiply(*rest), event)
    return None


def _familiar(term: Term) -> Term:
    """Undo what normal forms do to powers and roots, and leave out factors of 1."""
    if term.op == "exp" and term.args[0].op == "*":
        factors = term.args[0].args
        for log in [factor for factor in factors if factor.op == "log" and len(factor.args) == 1][-1:]:
            place = factors.index(log)
            return log.args[0] ** terms.multiply(*factors[:place], *factors[place + 1 :])
    if term.op == "**" and term.args[1] is _HALF:
        return Term("sqrt", term.args[0])
    if term.op == "**" and abs(term.args[0].value) == 1 and term.args[1] is terms.number(2):
        return terms.ONE
    if term.op == "Not" and term.args[0].op == "Not":
        return term.args[0].args[0]
    if term.op in ("neg", "Piecewise") or (
        term.op == "+" and [arg.op for arg in term.args[-2:]] == ["number"] * 2
    ):
        return terms.folded(term.op, *term.args)
    return _product(term.args) if term.op == "*" else term


def _product(factors: tuple[Term, ...]) -> Term:
    """With its sign in front, and 1/t*u as u/t."""
    rest = [factor for factor in factors if factor is not -terms.ONE]
    is_quotient = rest[1:] and rest[0].op == "/" and rest[0].args[0] is terms.ONE
    size = terms.multiply(*rest[1:]) / rest[0].args[1] if is_quotient else terms.multiply(*rest)
    return -size if (len(factors) - len(rest)) % 2 else size


def _spelled(term: Term) -> str:
    if term.op == "ITE" and term.args[2] is terms.TRUE:
        return f"Implies({_spelled(term.args[0])}, {_spelled(term.args[1])})"
    if term.op not in ("And", "Or"):
        return term.text
    parts = (f"({_spelled(part)})" if part.op in ("And", "Or") else _spelled(part) for part in term.args)
    return f" {term.op.lower()} ".join(parts)


def balanced(statement: Term) -> Term:
    """`a - b >= 0` as `a >= b`, within any quantifiers."""
    if statement.op in ("AlmostAll", "AsFunction"):
        return Term(statement.op, balanced(statement.args[0]), *statement.args[1:])
    if statement.op not in terms.RELATIONS or statement.args[1] is not terms.ZERO:
        return statement
    gap = statement.args[0]
    summands = [(part, _size_if_negative(part)) for part in (gap.args if gap.op == "+" else [gap])]
    left = terms.add(*(part for part, size in summands if size is None))
    return Term(statement.op, left, terms.add(*(size for _, size in summands if size)))


def _size_if_negative(term: Term) -> Term | None:
    if term.op == "neg" or (term.op == "number" and term.value < 0):
        return -term
    if term.op in ("*", "/") and (first := _size_if_negative(term.args[0])):
        return terms.multiply(first, *term.args[1:]) if term.op == "*" else first / term.args[1]
    return None
