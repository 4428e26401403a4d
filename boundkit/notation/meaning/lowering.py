"""Phrases as the kernel's terms.

A part with no theory becomes an unknown function of its parts. What is no number or vector is passed to such
functions as a real code, on which nothing computes. So a proof holds whatever those parts mean.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress

from boundkit.errors import InputError
from boundkit.kernel.language import declarations, terms
from boundkit.kernel.language.declarations import KINDS
from boundkit.kernel.language.operators import OPERATORS
from boundkit.kernel.language.sorts import check_form, is_plainly_integer
from boundkit.kernel.language.terms import Term
from boundkit.notation import phrases
from boundkit.notation.meaning import binders, calculus, letters, linear, relations
from boundkit.notation.meaning.chance import means, randomness
from boundkit.notation.meaning.linear.norms import Length
from boundkit.notation.meaning.names import Names, public_name
from boundkit.notation.meaning.question import Question
from boundkit.notation.meaning.settling import doubts_about
from boundkit.notation.meaning.sorts import ARRAYS, inside, sort_of
from boundkit.notation.meaning.survey import Survey, counting_parts, is_count_letter
from boundkit.notation.meaning.symbols import Context, Sort

type Handler = Callable[[Lowering, Term], Term]
_ARITHMETIC = ("+", "neg", "*", "/")
_SEPARATORS = {"list": ",", "given": "|", "semicolon": ";", "versus": "‖"}


def question_of(claim: Term, premises: Sequence[Term], context: Context) -> Question:
    """Raises `InputError` if the claim cannot be read. A premise that cannot be is None."""
    doubts = doubts_about(claim, context)
    (claim, *given), context, facts, guesses = randomness.prepared([claim, *premises], context)
    given = linear.with_consequences(claim, given, context)
    claim = linear.prepared(claim, context)
    ready = [_or_none(linear.prepared, premise, context) for premise in given]
    lowering = Lowering([claim, *filter(None, ready), *facts], context)
    statement = check_form(lowering.statement(claim))
    for why in (*doubts, *guesses):
        lowering.doubt(why)
    for fact in filter(None, [_or_none(lowering.premise, x) for x in facts]):
        lowering.fact(fact)
    return lowering.question(statement, [x and _or_none(lowering.premise, x) for x in ready])


def _or_none[**P](read: Callable[P, Term], *args: P.args, **options: P.kwargs) -> Term | None:
    with suppress(InputError):
        return read(*args, **options)
    return None


class Lowering:
    def __init__(self, whole: Sequence[Term], context: Context) -> None:
        self.context, self.survey, self.names = context, Survey(whole, context), Names()
        self.claim = whole[0]
        self.declared: dict[str, set[str]] = defaultdict(set)  # by the keys of KINDS
        self.bound: dict[str, Term] = {}  # what each bound letter stands for
        self.spellings: dict[str, str] = {}
        self.unknown_names: set[str] = set()
        self.orders_of_growth = 0
        self.lengths: dict[Length, frozenset[str]] = {}  # the norms met so far, with their bound letters
        self.orders: dict[Term, None] = {}
        self._closings: list[Callable[[Term], Term]] = []
        self._facts: dict[Term, None] = {}
        self._doubts: dict[str, None] = {}

    def question(self, claim: Term, premises: list[Term | None]) -> Question:
        stated = terms.conjunction(claim, *filter(None, premises))
        facts = tuple(fact for fact in self._facts if not fact.free.isdisjoint(stated.free))
        whole = terms.conjunction(stated, *facts)
        names = {name for name, _ in whole.symbols}
        self.declared["functions"] |= {name for name, (op, *_) in whole.symbols if op == "call"}
        self.declared["integers"] &= whole.free
        return Question(
            claim,
            tuple(premises),
            facts,
            **{kind: tuple(sorted(self.declared[kind] & names)) for kind in KINDS},
            unknown=frozenset(self.unknown_names & names),
            doubts=tuple(self._doubts),
            orders=tuple(x for x in self.orders if x.free <= names),
            spellings=tuple(pair for pair in self.spellings.items() if pair[0] in names),
        )

    def sort(self, phrase: Term) -> Sort:
        return Sort.OTHER if terms.is_infinite(phrase) else sort_of(phrase, self.context)

    def premise(self, phrase: Term) -> Term:
        self.orders_of_growth = 0
        statement = check_form(self.statement(phrase))
        if self.orders_of_growth:
            raise InputError("O(...) hides a constant, which need not be the same elsewhere")
        return statement

    def statement(self, phrase: Term) -> Term:
        """One that has no theory says that an unknown number is positive."""
        term = self._lowered(phrase)
        if self.is_vector(term):
            term = self.unknown_of("holds", [term])
        return term if term.is_statement else terms.relation(term, ">", 0)

    def term(self, phrase: Term) -> Term:
        """A number, a vector, or the code of anything else. A statement's code is not its truth."""
        if _is_statement(phrase):
            return self.opaque(phrase)
        term = self._lowered(phrase)
        return self.opaque(phrase) if term.is_statement else term

    def number(self, phrase: Term) -> Term:
        if self.sort(phrase) is Sort.NUMBER:
            return self.term(phrase)
        return self._recast(phrase, Sort.NUMBER)

    def vector(self, phrase: Term) -> Term:
        """A matrix is a vector too, whose norm is Frobenius's."""
        if phrase is terms.ZERO or self.sort(phrase) in ARRAYS:
            return self.term(phrase)
        return self._recast(phrase, Sort.VECTOR)

    def _recast(self, phrase: Term, sort: Sort) -> Term:
        """Nothing has been computed with one symbol, so it is safe to have taken it for another sort."""
        if phrase.op in (*_ARITHMETIC, "**") and self.sort(phrase) in (Sort.NUMBER, *ARRAYS):
            raise InputError(f"a {self.sort(phrase)} stands where there should be a {sort}")
        return self.unknown(f"as a {sort}", [phrase], sort)

    def count(self, phrase: Term, rounding: str = "floor", *, is_threshold: bool = False) -> Term:
        """An integer. What it is made of is taken to be whole, unless the text says that it is real.

        A threshold, such as the f(x) of k < f(x), may be any number, so only its spelling shows a count.
        """
        if terms.is_infinite(phrase):
            return phrase
        term = self.number(phrase)
        for part in counting_parts(term):
            is_open = part.op in ("entry", "call") and not (self.is_vector(part) or self._is_real(part.name))
            if is_open and (is_count_letter(part) or not is_threshold):
                self.declared["integers"].add(part.name)
        if self.is_integer(term):
            return term
        if not all(map(self._is_real, term.free)):
            self.doubt(f"{term.text} may be meant to be an integer")
        return Term(rounding, term)

    def _is_real(self, name: str) -> bool:
        return self.context.of(self.spellings.get(name, name)).integer is False

    def is_integer(self, term: Term) -> bool:
        return is_plainly_integer(term, self.declared["integers"] | self.declared["indices"])

    def fact(self, statement: Term, provided: Term = terms.TRUE) -> None:
        """It holds for all values of the letters that are bound here, on which `provided` does not depend."""
        for close in reversed(self._closings):
            statement = close(statement)
        self._facts[statement if provided is terms.TRUE else Term("Implies", provided, statement)] = None

    def doubt(self, why: str) -> None:
        self._doubts[why] = None

    @contextmanager
    def binding(self, values: dict[str, Term], close: Callable[[Term], Term]) -> Iterator[None]:
        """`close` says that a statement holds for all the values."""
        outer, self.bound = self.bound, self.bound | values
        self._closings.append(close)
        try:
            yield
        finally:
            self.bound = outer
            self._closings.pop()

    def unknown(self, template: str, parts: Iterable[Term], sort: Sort = Sort.NUMBER) -> Term:
        """A function, known by its `template` alone, of these phrases."""
        return self.unknown_of(template, [self.term(part) for part in parts], sort)

    def unknown_of(self, template: str, args: Sequence[Term], sort: Sort = Sort.NUMBER) -> Term:
        """The same of terms that have been lowered."""
        use = (template, sort in ARRAYS, *map(self.is_vector, args))
        name = self.names.of(use, template, applied=bool(args))
        self.unknown_names.add(name)
        if sort in ARRAYS:
            self.declared["vectors"].add(name)
        return Term("call", *args, name=name) if args else terms.variable(name)

    def is_vector(self, term: Term) -> bool:
        vectors = self.declared["vectors"]
        return bool(vectors) and declarations.Names((), {"vectors": vectors}).is_vector(term)

    def opaque(self, phrase: Term, varying: Iterable[Term] = ()) -> Term:
        """An unknown function of its largest parts that have no bound letter, and none of `varying`."""
        parts: list[Term] = []

        def shape(part: Term, inner: tuple[str, ...]) -> str:
            if part.name in inner:
                return f"#{len(inner) - inner[::-1].index(part.name)}"
            is_frame = part is phrase or part.op in (*_SEPARATORS, "AsFunction", "where", "range")
            if part is terms.TRUE or not (part.args or part.name or part.op == "number"):
                return part.op * (part is not terms.TRUE)
            if not is_frame and part.free.isdisjoint(inner):
                parts.append(part)
                return "·"
            if part.op == "AsFunction":
                return shape(part.args[0], (*inner, part.args[1].name))
            if part.name or part.op == "number":
                return part.text
            return f"{part.op.lstrip('\\')}({', '.join(shape(arg, inner) for arg in part.args)})"

        if phrase.op == "variable":  # an event
            return self.unknown_of(f"the event {public_name(phrase.name)}", [])
        template = shape(phrase, tuple(x.name for x in varying))
        return self.unknown(template, [*parts, *varying], self.sort(phrase))

    def flattened(self, parts: Iterable[Term]) -> tuple[str, list[Term]]:
        """The arguments of p(x, y | z), and the template that keeps it apart from p(x | y, z)."""
        found: list[Term] = []

        def shape(part: Term) -> str:
            if part.op in _SEPARATORS:
                each = (f"({shape(x)})" if x.op == part.op else shape(x) for x in part.args)
                return _SEPARATORS[part.op].join(each)
            found.append(part)
            return "·"

        return ",".join(map(shape, parts)), found

    def _lowered(self, phrase: Term) -> Term:
        outer = self.context
        if phrase.op in phrases.BINDERS:
            self.context = inside(phrases.binder_of(phrase), outer)
        try:
            return self._handled(phrase)
        finally:
            self.context = outer

    def _handled(self, phrase: Term) -> Term:
        op = "gradient" if phrases.head_of(phrase).op == "gradient" else phrase.op
        for table in (means.HANDLERS, linear.HANDLERS):
            if op in table and (op not in _ARITHMETIC or self._holds_vectors(phrase)):
                return table[op](self, phrase)
        for table in (letters.HANDLERS, relations.HANDLERS, binders.HANDLERS, calculus.HANDLERS):
            if op in table:
                return table[op](self, phrase)
        return self.operation(phrase)

    def _holds_vectors(self, phrase: Term) -> bool:
        return any(self.sort(arg) in ARRAYS for arg in phrase.args)

    def operation(self, phrase: Term) -> Term:
        """One of the kernel's own, if its parts are what that takes."""
        if phrase.op == "number":
            return phrase
        if phrase.op == "decimal":
            return phrase.args[0]
        wanted = OPERATORS[phrase.op].sorts(len(phrase.args)) if phrase.op in OPERATORS else None
        if wanted is None or terms.is_infinite(phrase):
            return self.opaque(phrase)
        sorts = {self.sort(arg) for arg in phrase.args if not _is_statement(arg)}
        if phrase.op in ("+", "neg") and sorts <= {Sort.NUMBER, *ARRAYS} and self._holds_vectors(phrase):
            return terms.rebuild(phrase, self.vector)
        if phrase.op == "/" and self.sort(phrase.args[0]) in ARRAYS:
            is_scaled = self.sort(phrase.args[1]) is Sort.NUMBER
            return terms.rebuild(phrase, self.term) if is_scaled else self.opaque(phrase)
        if phrase.op[0].isupper() and phrase.op not in ("Abs", "Min", "Max", "Piecewise"):
            return terms.rebuild(phrase, self._lowered)  # claim text, which has been checked already
        if not sorts <= {Sort.NUMBER} or (phrase.op != "Piecewise" and any(map(_is_statement, phrase.args))):
            return self.opaque(phrase)
        return terms.rebuild(phrase, lambda x: self.statement(x) if _is_statement(x) else self.term(x))


def _is_statement(phrase: Term) -> bool:
    return phrase.op in phrases.STATEMENTS or phrase.is_statement
