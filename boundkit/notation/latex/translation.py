"""One formula's phrase as the kernel's term, just as it was written. A part with no theory is refused.

A paper's formulas take another road, `meaning.lowering`, on which such a part is an unknown function.
"""

import re
from collections.abc import Callable, Sequence
from functools import cached_property

from boundkit.errors import InputError
from boundkit.kernel.language import terms
from boundkit.kernel.language.declarations import Names
from boundkit.kernel.language.operators import OPERATORS
from boundkit.kernel.language.terms import Term
from boundkit.notation import phrases
from boundkit.notation.latex import limits
from boundkit.notation.latex.declarations import Declarations
from boundkit.notation.latex.syntax.reader import Reader
from boundkit.notation.latex.tokens import LatexError
from boundkit.notation.meaning import habits
from boundkit.notation.meaning.names import public_name
from boundkit.notation.meaning.settling import settled
from boundkit.notation.meaning.symbols import Context, Customs, Sort, Symbol
from boundkit.notation.phrases import binder_of, head_of, letter_of

BEYOND_THE_PROVER = ("asin", "acos")
_BINDERS = {"sum": "Sum", "prod": "Product", "integral": "Integral", "limit": "Limit"}
_BINDERS |= {"sup": "Supremum", "max": "Supremum", "inf": "Infimum", "min": "Infimum"}
_MEANS = {"mean": "Expectation", "chance": "Probability", "variance": "Variance", "covariance": "Covariance"}
_CONNECTIVES = {"Or": "Or", r"\cup": "Or", r"\vee": "Or", "And": "And", r"\cap": "And", r"\wedge": "And"}
_CONNECTIVES |= {"list": "And", "Not": "Not", "complement": "Not"}
_QUANTIFIERS = {"union": "Exists", "exists": "Exists", "intersection": "ForAll", "for all": "ForAll"}
_DRESSED_LETTER = re.compile(r"\\(math(cal|frak|scr)|(wide)?(hat|tilde)|bar|overline)\{[^_^']*\}")
_OVER_A_PART = "a mean with a script may average over a part of the randomness only"
_REASONS = {
    "norm": "norms are read only if Euclidean, of declared vectors",
    "inner": "inner products are read only of declared vectors",
    "transpose": "transposes are read only of declared vectors",
    "superscript": "a superscript may be a power or a label; declare the letter a variable if it is a power",
    "list": "a list or a relation stands where a number should",
    r"\pm": "± stands for two formulas",
    r"\mp": "± stands for two formulas",
    **dict.fromkeys(("derivative", "partial"), "this may be a derivative, which is not read"),
    **dict.fromkeys(
        ("gradient", "hessian"), r"\nabla is read only before a declared function, as in \nabla f(x)"
    ),
    **dict.fromkeys(("mean over", "chance over"), _OVER_A_PART),
    **dict.fromkeys(("{,}", "[,]", "set of"), "these brackets may mark a set or a part of a number"),
}


class Translation:
    def __init__(self, whole: Sequence[Term], declared: Declarations, reader: Reader) -> None:
        self.declared, self.places, self.followed = declared, reader.places, reader.followed
        symbols = {x.name: declared.symbol(public_name(x.name)) for x in phrases.parts_of(whole) if x.name}
        if "e" not in declared.names:  # how the printer writes a variable of that name
            symbols[r"\mathit{e}"] = Symbol(Sort.NUMBER, stated=True, declared=True)
        context = Context(symbols, Customs(log_base=declared.log_base))
        together = self._settle(Term("list", *whole), context)  # one side shows how another uses a letter
        self._settled = dict(zip(whole, together.args, strict=True))
        parts = list(phrases.parts_of(self._settled.values()))
        self.names = _told_apart([part.name for part in parts if part.name])
        self.families = {part.args[0] for part in parts if part.op == "subscript" and not _shape(part)}
        self.bound = {part.args[1] for part in parts if part.op == "AsFunction"}
        self._fonts: dict[str, Term] = {}

    def _settle(self, phrase: Term, context: Context) -> Term:
        try:
            return settled(phrase, context, differences=False)
        except InputError as error:
            raise self.refusal(str(error), phrase) from None

    def side(self, phrase: Term) -> Term:
        return self.term(self._settled[phrase])

    def refusal(self, reason: str, phrase: Term) -> LatexError:
        """Settling makes new phrases, whose place is that of their first part."""
        inside = (self.places[part] for part in terms.subterms(phrase) if part in self.places)
        return LatexError(reason, self.places[phrase] if phrase in self.places else min(inside, default=0))

    @cached_property
    def vectors(self) -> list[str]:
        return [
            name for spelling, name in self.names.items() if public_name(spelling) in self.declared.vectors
        ]

    def is_vector(self, term: Term) -> bool:
        return bool(self.vectors) and Names([term], {"vectors": self.vectors}).is_vector(term)

    def term(self, phrase: Term) -> Term:
        if phrase.op in ("number", "decimal"):
            return phrase.args[0] if phrase.args else phrase
        if read := _READERS.get(phrase.op):
            return read(self, phrase)
        if phrase.op in phrases.STATEMENTS:
            raise self.refusal(_REASONS["list"], phrase)
        if phrase.op in OPERATORS or phrase.op in BEYOND_THE_PROVER:
            return terms.rebuild(phrase, self.term)
        raise self.refusal(_REASONS.get(phrase.op, f"{phrase.op} is not read"), phrase)

    def _name(self, letter: Term) -> str:
        name = self.names[letter.name]
        if name in self.declared.sets:
            raise self.refusal(
                f"{name} is a set, which is read only in |{name}| and in the range of an index", letter
            )
        is_marked = habits.is_bold(letter.name) or phrases.font_of(letter.name) == "mathbb"
        if is_marked and public_name(letter.name) not in self.declared.names:
            raise self.refusal(f"{letter.name} marks a vector, a matrix or a set; declare {name}", letter)
        return name

    def _symbol(self, phrase: Term) -> Term:
        name, indices = self._subscripted(phrase)
        if name in self.declared.functions:
            raise self.refusal(f"{name} is declared a function, but no brackets follow it", phrase)
        return Term("entry", *indices, name=name) if indices else terms.variable(name)

    def _subscripted(self, phrase: Term) -> tuple[str, list[Term]]:
        letter, *indices = phrase.args if phrase.op == "subscript" else (phrase,)
        if letter.op != "variable":
            reason = _REASONS.get(letter.op) if letter.op in ("inner", "superscript") else None
            raise self.refusal(reason or "only a name can have a subscript, a prime or a star", phrase)
        name = self._name(letter)
        if len(indices) == 1 and not indices[0].args:
            whole = f"{name}_{public_name(indices[0].name) if indices[0].name else indices[0].text}"
            is_label = indices[0] is terms.INFINITY or _DRESSED_LETTER.fullmatch(indices[0].name)
            if whole in self.declared.names or (is_label and indices[0] not in self.bound):
                return whole, []
        if shape := _shape(phrase):  # x_{(1)} and x_{1:n} are of other families than x_1 and x_{1,n}
            name, indices = (
                f"{letter.name}_{{{shape}}}" if letter in self.families else name,
                list(indices[0].args),
            )
        return name, list(map(self.term, indices))

    def _call(self, phrase: Term) -> Term:
        head, *args = phrase.args
        if head.op == "gradient":
            return self._gradient(head, args)
        if head.op == "superscript" and self.names.get(head_of(head).name) in self.declared.functions:
            if head.args[1] is -terms.ONE:
                raise self.refusal("^{-1} on a function may be its inverse or its reciprocal", head)
            return Term("**", self.term(Term(phrase.op, head.args[0], *args)), self.term(head.args[1]))
        if head_of(head).op != "variable" or head.op in ("apply", "apply[]"):
            return terms.multiply(self.term(head), self.term(Term("list", *args) if args[1:] else args[0]))
        name, indices = self._subscripted(head.args[0] if head.op == "superscript" else head)
        if name in self.declared.functions:
            return Term("call", *indices, *map(self.term, args), name=name)
        if habits.is_growth_letter(head_of(head).name):
            raise self.refusal(f"{name}(...) is asymptotic notation, which has no value", phrase)
        if name in ("E", "P"):
            raise self.refusal(f"{name} may be an expectation, a probability or a factor; declare it", phrase)
        raise self.refusal(
            f"{name}(...) may be a call or a product; declare {name} a function or a variable", phrase
        )

    def _gradient(self, head: Term, args: list[Term]) -> Term:
        name, point = self.names.get(head.args[0].name), self.term(args[0])
        if name not in self.declared.functions or head.args[1:]:
            raise self.refusal(_REASONS["gradient"], head)
        if args[1:] or not self.is_vector(point):
            raise self.refusal("a gradient is read only at one declared vector", head)
        return Term("Gradient", Term("whole", name=name), point)

    def _product(self, phrase: Term) -> Term:
        factors, rest = list[Term](), list(phrase.args)
        while rest:
            factor = rest.pop(0)
            if factor.name == r"\Delta" and rest and rest[0].name in ("t", "x", "y"):
                self._check_difference(factor, rest[0])
            if factor.op == "transpose" and rest and self.is_vector(row := self.term(factor.args[0])):
                factors.append(Term("Inner", row, self.term(rest.pop(0))))
            else:
                factors.append(self.term(factor))
        return Term("*", *factors) if factors[1:] else factors[0]

    def _check_difference(self, delta: Term, letter: Term) -> None:
        if delta in self.followed and "Delta" not in self.declared.variables:
            raise self.refusal(
                rf"\Delta {letter.name} may be a difference or a product; write \cdot for a product", delta
            )

    def _transpose(self, phrase: Term) -> Term:
        if self.is_vector(base := self.term(phrase.args[0])):
            raise self.refusal("a transposed vector is read only before another vector", phrase)
        raised = Term("**", phrase.args[0], terms.variable("T"))
        if raised not in self.places or raised in self.followed:
            raise self.refusal(_REASONS["transpose"], phrase)
        return Term("**", base, raised.args[1])

    def _of_vectors(self, phrase: Term) -> Term:
        count = 1 + (phrase.op == "inner")
        parts = list(map(self.term, phrase.args[:count]))
        is_euclidean = phrase.args[count:] in ((), (terms.number(2),) * (phrase.op == "norm"))
        if not (is_euclidean and any(map(self.is_vector, parts))):
            raise self.refusal(_REASONS[phrase.op], phrase)
        return Term(phrase.op.capitalize(), *parts)

    def declared_set(self, phrase: Term) -> Term | None:
        name = self.names.get(phrase.name, "")
        return Term("whole", name=name) if name in self.declared.sets else None

    def _bars(self, phrase: Term) -> Term:
        group = self.declared_set(phrase.args[0])
        return Term("Size", group) if group else Term("Abs", self.term(phrase.args[0]))

    def _binder(self, phrase: Term, read: Callable[[Term], Term] | None = None) -> Term:
        binder = binder_of(phrase)
        op = (_QUANTIFIERS if read else _BINDERS)[binder.op]
        ranges, value = limits.ranges_of(self, binder), (read or self.term)(binder.body)
        for letter, ends in reversed(ranges):
            is_of_function = op in terms.OF_FUNCTIONS
            value = Term(
                op, *([Term("AsFunction", value, letter)] if is_of_function else [value, letter]), *ends
            )
        return value

    def _mean(self, phrase: Term) -> Term:
        head, inside, *scripts = phrase.args
        if self.names[head.name] in self.declared.functions:
            return self._call(Term("apply", head, *phrases.members(inside)))
        if scripts:
            raise self.refusal(_OVER_A_PART, phrase)
        if self._fonts.setdefault(phrase.op, head) is not head:
            raise self.refusal(
                f"{letter_of(head.name)} is written in two ways, which may be two things", phrase
            )
        body, *given = inside.args if inside.op == "given" else (inside,)
        parts = phrases.members(body) if phrase.op == "covariance" else (body,)
        if given[1:] or len(parts) != 1 + (phrase.op == "covariance"):
            raise self.refusal(f"the arguments of this {letter_of(head.name)} are not read", phrase)
        read = self.event if phrase.op == "chance" else self.term
        return Term(_MEANS[phrase.op], *map(read, parts), *map(self._given, given))

    def _given(self, phrase: Term) -> Term:
        """One name is a random variable, unless it is declared an event."""
        event = self.event(phrase)
        if event.op == "Occurs":
            return event if event.args[0].name in self.declared.events else event.args[0]
        if phrase.op == "list" and not events_in(event) <= self.declared.events:
            raise self.refusal("a list of conditions is read only if they are events", phrase)
        return event

    def event(self, phrase: Term) -> Term:
        if phrase.op in terms.RELATIONS:
            return terms.rebuild(phrase, self.term)
        if phrase.op in _QUANTIFIERS:
            return self._binder(phrase, self.event)
        if phrase.op == "**" and phrase.args[1].name == "c":
            return Term("Not", self.event(phrase.args[0]))
        if phrase.op == "list" and any(part.op in phrases.STATEMENTS for part in phrase.args):
            raise self.refusal("this comma may join events, share a relation or bring in a range", phrase)
        if phrase.op in _CONNECTIVES:
            return Term(_CONNECTIVES[phrase.op], *map(self.event, phrase.args))
        name = self.names.get(head_of(phrase).name, "")
        if phrase.op not in ("variable", "subscript") or not (
            name[:1].isupper() or name in self.declared.events
        ):
            raise self.refusal("this is not read as an event", phrase)
        return Term("Occurs", self.term(phrase))


def events_in(term: Term) -> set[str]:
    return {part.args[0].name for part in terms.subterms(term) if part.op == "Occurs"}


def _shape(phrase: Term) -> str:
    shapes = {"(,)": r"(\cdot)", ":": r"\cdot:\cdot"}
    return shapes.get(phrase.args[1].op, "") if phrase.op == "subscript" and len(phrase.args) == 2 else ""


def _told_apart(spellings: list[str]) -> dict[str, str]:
    """Where two would share a name, the plain or else the first keeps it. The other is named as written."""
    keepers: dict[str, str] = {}
    for spelling in sorted(spellings, key=lambda spelling: "{" in spelling.removesuffix("^{*}")):
        keepers.setdefault(public_name(spelling), spelling)
    return {x: public_name(x) if keepers[public_name(x)] == x else x for x in spellings}


_READERS: dict[str, Callable[[Translation, Term], Term]] = {
    **dict.fromkeys(("variable", "subscript"), Translation._symbol),
    **dict.fromkeys(("apply", "apply[]"), Translation._call),
    **dict.fromkeys(("norm", "inner"), Translation._of_vectors),
    **dict.fromkeys(("Size", "modulus"), Translation._bars),
    **dict.fromkeys(_BINDERS, Translation._binder),
    **dict.fromkeys(_MEANS, Translation._mean),
    "*": Translation._product,
    "transpose": Translation._transpose,
    "indicator": lambda translation, phrase: terms.indicator(translation.event(phrase.args[0])),
}
