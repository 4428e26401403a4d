"""The sorts that fonts and uses show. They are guesses, so they give way to what is stated or nearer."""

import re
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import Any

from boundkit.errors import InputError
from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import Term
from boundkit.notation.meaning import habits
from boundkit.notation.meaning.settling import settled
from boundkit.notation.meaning.sorts import (
    ARRAYS,
    FUNCTION,
    MATRIX,
    NUMBER,
    OTHER,
    SET,
    SET_OPERATIONS,
    VECTOR,
    is_row,
    key,
    known_sort,
    sort_of,
    values_of,
)
from boundkit.notation.meaning.symbols import Context, Sort
from boundkit.notation.meaning.uses import Use, leaves, slot, uses_in
from boundkit.notation.phrases import BINDERS, binder_of, letter_of

_MOST_ROUNDS = 6
_RANKS = {None: 0, NUMBER: 0, FUNCTION: 1, VECTOR: 2, MATRIX: 3, SET: 4, Sort.EVENT: 4, OTHER: 4}
_LOEWNER = (r"\preceq", r"\succeq", r"\prec", r"\succ")
_INCLUSIONS = (r"\subset", r"\subseteq", r"\supset", r"\supseteq", r"\subsetneq")
# Without one of these or a known array, a phrase shows no more than its `uses`.
_TELLING = {"norm", "transpose", "inner", "trace", "det", "symmetric", "gradient", "hessian", "matrix"}
_TELLING |= {r"\in", r"\setminus", "{,}", "set of", *_LOEWNER, *_INCLUSIONS}
_COMPUTED = {"*", "/", "**", "+", "sum", "norm", "inner", "Abs", "log", "exp", "sqrt", "max", "min", "trace"}
_COMPUTED |= {"neg", "integral"}
_MARKS = re.compile(r"\\(?:wide)?(?:hat|tilde|bar|check)\{(.*)\}|\\overline\{(.*)\}|(.*?)(?:'+|\^\{.*\})")


def inferred(phrases: Iterable[Term], context: Context) -> Context:
    """With what these unsettled phrases show. A context that holds earlier guesses is refined."""
    whole = list(dict.fromkeys(phrases))
    guesses = _Guesses(whole, context)
    waiting = [phrase for phrase in whole if phrase.args]
    for _ in range(_MOST_ROUNDS):
        for phrase in waiting:
            guesses.propagate(phrase)
        guesses.pass_to_relatives()
        changed, guesses.changed = guesses.changed, set()
        waiting = [x for x in whole if x.args and not changed.isdisjoint(name for name, _ in x.symbols)]
    guesses.find_vector_iterates(whole)
    return guesses.context


def overlaid(guessed: Context, stated: Context) -> Context:
    """What is stated, and the guesses wherever that leaves room for them."""
    symbols = dict(stated.symbols)
    for name, guess in guessed.symbols.items():
        own = stated.of(name)
        if not _is_stated(name, stated):
            symbols[name] = replace(own, sort=guess.sort, indices=guess.indices)
        if name in symbols:
            symbols[name] = replace(
                symbols[name],
                gives=own.gives or guess.gives,
                iterate=own.iterate or guess.iterate,
                called=guess.called,
                size=own.size or guess.size,
            )
    return replace(stated, symbols=symbols)


def outdated(phrases: Iterable[Term], context: Context) -> set[str]:
    """The vectors, matrices and sets of earlier sections that a new one uses as numbers alone."""
    uses: dict[str, set[Use]] = defaultdict(set)
    for name, use in (pair for phrase in phrases for pair in uses_in(phrase)):
        if known_sort(name, context) in (*ARRAYS, SET) or use is Use.MEASURED:
            uses[name.rstrip("_")].add(use)
    return {
        name
        for name, found in uses.items()
        if Use.MEASURED not in found
        and not (context.of(name).declared or habits.is_bold(name) or habits.is_set_letter(name))
        and not found.isdisjoint((Use.COUNT, Use.SCALAR, *[Use.ORDERED] * (context.of(name).sort is SET)))
    }


def _is_stated(name: str, context: Context) -> bool:
    letter = name.rstrip("_")
    symbol = context.of(letter)
    counted = len(name) - len(letter) == symbol.indices
    return symbol.sort is not None and (symbol.declared or (symbol.stated and counted))


class _Guesses:
    def __init__(self, phrases: list[Term], context: Context) -> None:
        self.symbols = dict(context.symbols)
        self.context = replace(context, symbols=self.symbols)
        self.changed: set[str] = set()
        self.sure: set[str] = set()  # these very phrases show that they are arrays
        self.arrays = {
            x.rstrip("_") for x, y in self.symbols.items() if y.sort in ARRAYS or y.gives in ARRAYS
        }
        self.uses: dict[str, set[Use]] = defaultdict(set)
        for phrase in phrases:
            for name, use in uses_in(phrase):
                self.uses[name].add(use)
        self.names = sorted(self.uses)
        for name in self.names:
            self._start(name, self.uses[name])
        self._find_iterates(phrases)
        self.changed.clear()

    def _set(self, name: str, **fields: Any) -> None:
        old = self.context.of(name)
        if old.indices and "sort" in fields:  # x_i was said to be a number, and x is now a vector
            self.symbols[name + "_" * old.indices] = replace(old, indices=0)
            fields |= {"indices": 0, "stated": False}
        self.symbols[name] = replace(old, **fields)
        if "sort" in fields or "gives" in fields:
            self.changed.add(name.rstrip("_"))
        if fields.get("sort") in ARRAYS or fields.get("gives") in ARRAYS:
            self.arrays.add(name.rstrip("_"))

    def _start(self, name: str, uses: set[Use]) -> None:
        """By its font and its own uses."""
        if name.endswith("("):
            if uses != {Use.CALLED}:
                self._guess_values(name[:-1], NUMBER, over=(None, *ARRAYS))
            return
        if Use.CALLED in uses or Use.BARE in uses:
            self._set(name, called=Use.CALLED in uses)
        if self._is_pointwise(name, uses):
            self._set(name, sort=NUMBER, stated=False, described=True)
        if _is_stated(name, self.context):
            return
        old, sort = self.context.of(name).sort, None
        is_capital, is_compared = habits.is_capital(name), not uses.isdisjoint((Use.SCALAR, Use.ORDERED))
        if Use.IMAGINARY in uses or old is OTHER:
            sort = OTHER
        elif habits.is_bold(name) and letter_of(name).isalpha() and habits.is_one_letter(name):
            is_entry = name.endswith("__") if is_capital else name.endswith("_") and Use.SCALAR in uses
            sort = old or (None if is_entry else MATRIX if is_capital else VECTOR)
        elif Use.COUNT in uses or (Use.SCALAR in uses and old in (None, VECTOR, FUNCTION)):
            sort = NUMBER
        elif Use.CALLED in uses and (Use.BARE not in uses or habits.is_function_letter(name)):
            sort = old if old in (*ARRAYS, SET) else FUNCTION
        elif is_compared and (old is SET or (old in (None, FUNCTION) and not is_capital)):
            sort = NUMBER
        elif Use.BARE in uses and old is FUNCTION and not habits.is_function_letter(name):
            self._set(name, sort=None)
        if name == r"\Gamma" and sort in (None, FUNCTION):
            sort = NUMBER if Use.BARE in uses else old
        if name in habits.CONSTANTS and sort in (None, NUMBER):
            sort = NUMBER if Use.BOUND in uses else None
        if sort and sort is not old:
            self._set(name, sort=sort)

    def _is_pointwise(self, name: str, uses: set[Use]) -> bool:
        """Whether a real function is divided by, or the like, so that it stands for its value."""
        letter = self.context.of(name.rstrip("_"))
        is_real = known_sort(name, self.context) is FUNCTION and letter.gives in (None, NUMBER)
        is_value = Use.SCALAR in uses or (Use.BARE in uses and letter_of(name) in ("P", "p", "Q", "q"))
        return is_real and is_value and Use.CALLED not in uses and not letter.declared and name[-1] == "_"

    def _guess_values(self, name: str, sort: Sort, over: tuple[Sort | None, ...]) -> None:
        symbol = self.context.of(name)
        if symbol.gives in over and not (symbol.stated and symbol.gives):
            self._set(name, gives=sort)

    def _find_iterates(self, phrases: list[Term]) -> None:
        """A letter that never stands without a superscript, if that is stepped or is that of an iterate."""
        powers = [
            (name, part.args[1])
            for phrase in phrases
            if "**" in phrase.ops
            for part in terms.subterms(phrase)
            if part.op == "**" and (name := key(part.args[0])) and Use.UNRAISED not in self.uses[name]
        ]
        powers = [(x, k) for x, k in powers if self.context.of(x).sort in ARRAYS or self._may_be_iterate(x)]
        stepped = {x for x, _ in powers if Use.STEPPED in self.uses[x] and habits.is_iterate_letter(x)}
        times = frozenset().union(*(power.free for name, power in powers if name in stepped))
        for name in stepped | {name for name, power in powers if power.free and power.free <= times}:
            self._set(name, iterate=True)

    def find_vector_iterates(self, phrases: list[Term]) -> None:
        """Beside the vector x^t, x_i^t is its coordinate and no power."""
        raised = (x for phrase in phrases if "**" in phrase.ops for x in _compounds(phrase) if x.op == "**")
        for base, power in (part.args for part in raised):
            if base.name in self.arrays and power.free and power.free <= {"t", "k"}:
                self._set(
                    base.name,
                    iterate=self.context.of(base.name).iterate or sort_of(base, self.context) is VECTOR,
                )

    def _may_be_iterate(self, name: str) -> bool:
        symbol = self.context.of(name)
        known = symbol.declared or (symbol.stated and symbol.sort is NUMBER)
        return not known and name not in habits.CONSTANTS and (symbol.iterate or symbol.called is not None)

    def _is_number(self, name: str) -> bool:
        """On evidence, and not for want of any."""
        if name.endswith("("):
            return self.context.of(name[:-1]).gives is NUMBER
        symbol = self.context.of(name)
        return symbol.sort is NUMBER or bool(symbol.integer) or name in habits.CONSTANTS

    def _raise(self, name: str, sort: Sort, *, surely: bool) -> None:
        """A guess only ever moves to a sort of which less can be proved."""
        uses = self.uses.get(name, set())
        if Use.COUNT in uses or (name in habits.CONSTANTS and not surely):
            return
        if surely:
            self.sure.add(name)
        elif not uses.isdisjoint((Use.SCALAR, Use.ORDERED)) and self._is_number(name):
            return
        ranks = _RANKS if habits.is_capital(name) else _RANKS | {VECTOR: 3, MATRIX: 2}
        if sort is MATRIX and not (surely or habits.is_capital(name)) and habits.is_plain_letter(name):
            return
        if sort is SET and not (habits.is_capital(name) or habits.is_set_letter(name)):
            return
        if surely and sort is VECTOR and self._is_misstated(name):
            is_function = known_sort(name, self.context) is FUNCTION
            gives = values_of(terms.variable(name), self.context) or (NUMBER if is_function else None)
            self._set(name, sort=sort, stated=False, gives=gives)
        if name.endswith("(") and not habits.is_growth_letter(name):
            lower = tuple(x for x in (None, NUMBER, *ARRAYS) if ranks[x] < ranks[sort])
            self._guess_values(name[:-1], sort, over=lower if sort in ARRAYS else ())
        elif (
            name[-1] != "("
            and not _is_stated(name, self.context)
            and ranks[sort] > ranks[self.context.of(name).sort]
        ):
            self._set(name, sort=sort)
            if self.context.of(name).called and not values_of(terms.variable(name), self.context):
                self._set(name, gives=None if habits.is_bold(name) else NUMBER)

    def _is_misstated(self, name: str) -> bool:
        """A small letter in a norm is no set. What is proved of vectors holds of numbers and functions."""
        symbol = self.context.of(name.rstrip("_"))
        is_measured = Use.MEASURED in self.uses.get(name, ()) and not habits.is_capital(name)
        is_firm = symbol.declared or symbol.integer or name.endswith("(")
        return is_measured and not is_firm and known_sort(name, self.context) in (NUMBER, SET, FUNCTION)

    def pass_to_relatives(self) -> None:
        r"""`\hat{w}`, `w^{*}` and `w'` are like w, and w is like w_t."""
        for name in self.names:
            letter = name.rstrip("_")
            if name.endswith("(") or self.context.of(name).sort or self.context.of(name).called:
                continue
            marked = _MARKS.fullmatch(letter)
            plain = marked[marked.lastindex or 0] + name[len(letter) :] if marked else name + "_"
            if (sort := self.context.of(plain).sort) in ARRAYS and (marked or name == letter):
                self._raise(name, sort, surely=False)

    def propagate(self, phrase: Term) -> None:
        holds_array = not self.arrays.isdisjoint(name for name, _ in phrase.symbols)
        if not holds_array and phrase.ops.isdisjoint(_TELLING) and "T" not in phrase.free:
            return
        with suppress(InputError):
            phrase = settled(phrase, self.context)
        for part in _compounds(phrase):
            self._visit(part)

    def _visit(self, part: Term) -> None:
        op, args = part.op, part.args
        if op in ("norm", "transpose", "inner"):
            of_matrices = op == "norm" and args[1:] and habits.is_matrix_norm(args[1])
            for arg in args[: 1 + (op == "inner")]:
                self._expect(arg, MATRIX if of_matrices else VECTOR, surely=True, within=op)
            if op == "inner" and MATRIX in (sorts := [sort_of(x, self.context) for x in args[:2]]):
                self._expect(args[sorts[0] is MATRIX], MATRIX)
        elif op in ("trace", "det", "symmetric", *_LOEWNER) and (
            op != "symmetric" or self._may_be_matrix(args[0])
        ):
            for arg in args:
                self._expect(arg, MATRIX, surely=True)
        elif op == "apply" and args[0].op in ("gradient", "hessian") and len(args) == 2:
            self._expect(args[1], VECTOR, surely=True)
        elif op == "gradient" and args[1:]:
            self._expect(args[1], VECTOR, surely=True)
        elif op in ("+", "Eq", "Ne", r"\approx", r"\gets", "cases"):
            if op == "Eq" and args[1].op in ("{,}", "set of"):
                self._expect(args[0], SET)
            self._visit_alike(args[::2] if op == "cases" else args)
        elif op == "*":
            self._visit_product(args)
        elif op == "subscript":
            self._visit_member(part)
        elif op == r"\in":
            self._expect(args[1], SET)
            if (held := values_of(args[1], self.context)) in ARRAYS:
                for element in args[0].args if args[0].op == "list" else args[:1]:
                    self._expect(element, held, surely=True)
                    if key(element) and args[1].op == "**" and not self.context.of(key(element)).size:
                        self._set(key(element), size=args[1].args[1])
        elif op in _INCLUSIONS or op == "Size" or (op in SET_OPERATIONS and op == r"\setminus"):
            for arg in args:
                self._expect(arg, SET)
            if op in _INCLUSIONS[:2] and key(args[0]) and (held := values_of(args[1], self.context)):
                self._guess_values(key(args[0]), held, over=(None,))

    def _visit_alike(self, parts: tuple[Term, ...]) -> None:
        """If one of them can only be a number, then a vector that was merely guessed is one too."""
        sorts = [sort_of(part, self.context) for part in parts]
        if not (sort := next((sort for sort in (MATRIX, VECTOR) if sort in sorts), None)):
            return
        for part in parts:
            self._expect(part, sort)
        if any(x.op in _COMPUTED and sort_of(x, self.context) is NUMBER for x in parts):
            for leaf in (leaf for part in parts for leaf in leaves(part)):
                self._lower(slot(leaf), sort_of(leaf, self.context))

    def _lower(self, name: str, guess: Sort) -> None:
        if guess in ARRAYS and name not in self.sure and not habits.is_bold(name):
            self.uses[name].add(Use.SCALAR)
            if name.endswith("("):
                self._guess_values(name[:-1], NUMBER, over=ARRAYS)
            elif guess is VECTOR and not _is_stated(name, self.context) and self.context.of(name).sort:
                self._set(name, sort=NUMBER)

    def _visit_member(self, part: Term) -> None:
        """x_t is another vector where x_i is a coordinate, and A_k another matrix."""
        name, whole = key(part), key(part.args[0])
        if name and len(part.args) == 2 and self.context.of(name).sort is None:
            sort = known_sort(whole, self.context)
            if sort is MATRIX or (sort is VECTOR and habits.is_time(part.args[1])):
                self._raise(name, sort, surely=False)

    def _visit_product(self, factors: tuple[Term, ...]) -> None:
        sorts = [sort_of(factor, self.context) for factor in factors]
        if not any(sort in ARRAYS for sort in sorts):
            return
        for place, factor in enumerate(factors):
            before = next((n for n in reversed(range(place)) if sorts[n] in ARRAYS), None)
            follows_row = before is not None and is_row(Term("*", *factors[:place]), self.context)
            last = not any(sort in ARRAYS for sort in sorts[place + 1 :])
            if sorts[place] is VECTOR and (last or is_row(factor, self.context)):
                continue
            if follows_row and last and not (factors[place + 1 :] and self._may_be_matrix(factor)):
                self._expect(factor, VECTOR, surely=place == len(factors) - 1)
            elif (follows_row or not last or MATRIX in sorts) and self._may_be_matrix(factor):
                self._expect(factor, MATRIX, within="capitals")
            elif (
                before is not None and last and sorts[before] is MATRIX and not self._is_number(slot(factor))
            ):
                self._expect(factor, VECTOR)
            sorts[place] = sort_of(factor, self.context)

    def _may_be_matrix(self, factor: Term) -> bool:
        if name := slot(factor):
            return habits.is_capital(name) and not self._is_number(name)
        parts = factor.args if factor.op in ("+", "*") else factor.args[:1]
        return factor.op in ("+", "*", "neg", "/", "**", "transpose") and any(map(self._may_be_matrix, parts))

    def _expect(self, part: Term, sort: Sort, *, surely: bool = False, within: str = "") -> None:
        """Gives its letters the sorts that make it one of this sort."""
        op, args = part.op, part.args
        if name := slot(part):
            if within == "capitals" and not habits.is_capital(name):
                return
            if sort is VECTOR and habits.looks_like_matrix(name, within) and not self._is_number(name):
                sort = MATRIX if sort_of(part, self.context) is not VECTOR or within != "norm" else sort
            self._raise(name, sort, surely=surely)
        elif op == "*":
            self._expect_product(args, sort, surely=surely, within=within)
        elif op in ("sum", "mean over", "integral", "limit") and op in BINDERS:
            self._expect(binder_of(part).body, sort, surely=surely, within=within)
        elif op in ("argmin", "argmax") and len(letters := binder_of(part).letters) == 1:
            self._expect(letters[0], sort)
        else:
            for arg in _alike(part, sort):
                self._expect(arg, sort, surely=surely, within=within)

    def _expect_product(self, factors: tuple[Term, ...], sort: Sort, *, surely: bool, within: str) -> None:
        if sort not in ARRAYS:
            return
        if sort is MATRIX:
            for factor in filter(self._may_be_matrix, factors):
                self._expect(factor, MATRIX, surely=surely, within="capitals")
        if not any(sort_of(factor, self.context) in ARRAYS for factor in factors):
            open_ = [x for x in factors if x.free and not self._is_number(slot(x)) and _may_be_array(x)]
            for factor in open_[-1:] or [x for x in factors[-1:] if surely]:
                self._expect(factor, sort, surely=surely, within=within)


@lru_cache(maxsize=1 << 14)
def _compounds(phrase: Term) -> list[Term]:
    return [part for part in terms.subterms(phrase) if part.args]


def _may_be_array(factor: Term) -> bool:
    if factor.op == "+":
        return not any(arg.op == "number" for arg in factor.args)
    return bool(slot(factor) or factor.op in ("*", "sum", "mean over") or _alike(factor, VECTOR))


def _alike(part: Term, sort: Sort) -> tuple[Term, ...]:
    """The arguments that have the sort of the whole."""
    if part.op in ("+", *SET_OPERATIONS):
        return part.args
    is_raised = part.op == "**" and (sort is MATRIX or (key(part.args[0]) and part.args[1].free))
    if is_raised or part.op in ("neg", "/", "transpose", "given", "superscript"):
        return part.args[:1]
    return {"mean": part.args[1:2], "cases": part.args[::2]}.get(part.op, ())
