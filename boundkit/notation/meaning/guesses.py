"""The guesses that are being made of letters, starting from their fonts and their own uses."""

import re
from collections import defaultdict
from dataclasses import replace
from functools import lru_cache
from typing import Any

from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import Term
from boundkit.notation.meaning import habits
from boundkit.notation.meaning.sorts import (
    ARRAYS,
    FUNCTION,
    MATRIX,
    NUMBER,
    OTHER,
    SET,
    VECTOR,
    key,
    known_sort,
    sort_of,
    values_of,
)
from boundkit.notation.meaning.symbols import Context, Sort
from boundkit.notation.meaning.uses import Use, uses_in
from boundkit.notation.phrases import binder_of, letter_of

_RANKS = {None: 0, NUMBER: 0, FUNCTION: 1, VECTOR: 2, MATRIX: 3, SET: 4, Sort.EVENT: 4, OTHER: 4}
_MARKS = re.compile(r"\\(?:wide)?(?:hat|tilde|bar|check)\{(.*)\}|\\overline\{(.*)\}|(.*?)(?:'+|\^\{.*\})")


def is_stated(name: str, context: Context) -> bool:
    letter = name.rstrip("_")
    symbol = context.of(letter)
    counted = len(name) - len(letter) == symbol.indices
    return symbol.sort is not None and (symbol.declared or (symbol.stated and counted))


class Guesses:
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
        if "H_" in self.uses and any(map(_shows_harmonic_numbers, phrases)):
            self.amend("H_", harmonic=True)
        self.changed.clear()

    def amend(self, name: str, **fields: Any) -> None:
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
            if not uses.isdisjoint((Use.SCALAR, Use.ORDERED, Use.COUNT)):
                self.guess_values(name[:-1], NUMBER, over=(None, *ARRAYS))
            return
        if Use.CALLED in uses or Use.BARE in uses:
            self.amend(name, called=Use.CALLED in uses)
        if self._is_pointwise(name, uses):
            self.amend(name, sort=NUMBER, stated=False, described=True)
        if is_stated(name, self.context):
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
            self.amend(name, sort=None)
        if name == r"\Gamma" and sort in (None, FUNCTION):
            sort = NUMBER if Use.BARE in uses else old
        if name in habits.CONSTANTS and sort in (None, NUMBER):
            sort = NUMBER if Use.BOUND in uses else None
        if sort and sort is not old:
            self.amend(name, sort=sort)

    def _is_pointwise(self, name: str, uses: set[Use]) -> bool:
        """Whether a real function is divided by, or the like, so that it stands for its value."""
        letter = self.context.of(name.rstrip("_"))
        is_real = known_sort(name, self.context) is FUNCTION and letter.gives in (None, NUMBER)
        is_value = Use.SCALAR in uses or (Use.BARE in uses and letter_of(name) in ("P", "p", "Q", "q"))
        return is_real and is_value and Use.CALLED not in uses and not letter.declared and name[-1] == "_"

    def guess_values(self, name: str, sort: Sort, over: tuple[Sort | None, ...]) -> None:
        symbol = self.context.of(name)
        if symbol.gives in over and not (symbol.stated and symbol.gives):
            self.amend(name, gives=sort)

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
            self.amend(name, iterate=True)

    def find_vector_iterates(self, phrases: list[Term]) -> None:
        """Beside the vector x^t, x_i^t is its coordinate and no power."""
        raised = (x for phrase in phrases if "**" in phrase.ops for x in compounds(phrase) if x.op == "**")
        for base, power in (part.args for part in raised):
            if base.name in self.arrays and power.free and power.free <= {"t", "k"}:
                self.amend(
                    base.name,
                    iterate=self.context.of(base.name).iterate or sort_of(base, self.context) is VECTOR,
                )
        for left, right in (x.args for x in phrases if x.op == "Eq" and x.args[0].op == "**"):
            base, time = left.args  # J^t = f(x^t) is no power
            names = (x.args[0].name for x in terms.subterms(right) if x.op == "**" and x.args[1] is time)
            is_new = base.name and time.name and base.name not in right.free
            if is_new and any(self.context.of(name).iterate for name in names):
                self.amend(base.name, iterate=True)

    def _may_be_iterate(self, name: str) -> bool:
        symbol = self.context.of(name)
        known = symbol.declared or (symbol.stated and symbol.sort is NUMBER)
        return not known and name not in habits.CONSTANTS and (symbol.iterate or symbol.called is not None)

    def is_number(self, name: str) -> bool:
        """On evidence, and not for want of any."""
        if name.endswith("("):
            return self.context.of(name[:-1]).gives is NUMBER
        symbol = self.context.of(name)
        return symbol.sort is NUMBER or bool(symbol.integer) or name in habits.CONSTANTS

    def promote(self, name: str, sort: Sort, *, surely: bool) -> None:
        """A guess only ever moves to a sort of which less can be proved."""
        uses = self.uses.get(name, set())
        if Use.COUNT in uses or (name in habits.CONSTANTS and not surely):
            return
        if surely:
            self.sure.add(name)
        elif not uses.isdisjoint((Use.SCALAR, Use.ORDERED)) and self.is_number(name):
            return
        ranks = _RANKS if habits.is_capital(name) else _RANKS | {VECTOR: 3, MATRIX: 2}
        if sort is MATRIX and not (surely or habits.is_capital(name)) and habits.is_plain_letter(name):
            return
        if sort is SET and not (habits.is_capital(name) or habits.is_set_letter(name)):
            return
        if surely and sort is VECTOR and self._is_misstated(name):
            is_function = known_sort(name, self.context) is FUNCTION
            gives = values_of(terms.variable(name), self.context) or (NUMBER if is_function else None)
            self.amend(name, sort=sort, stated=False, gives=gives)
        if name.endswith("(") and not habits.is_growth_letter(name):
            lower = tuple(x for x in (None, NUMBER, *ARRAYS) if ranks[x] < ranks[sort])
            self.guess_values(name[:-1], sort, over=lower if sort in ARRAYS else ())
        elif (
            name[-1] != "("
            and not is_stated(name, self.context)
            and ranks[sort] > ranks[self.context.of(name).sort]
        ):
            self.amend(name, sort=sort)
            if self.context.of(name).called and not values_of(terms.variable(name), self.context):
                self.amend(name, gives=None if habits.is_bold(name) else NUMBER)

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
                self.promote(name, sort, surely=False)

    def demote(self, name: str, guess: Sort) -> None:
        if guess in ARRAYS and name not in self.sure and not habits.is_bold(name):
            self.uses[name].add(Use.SCALAR)
            if name.endswith("("):
                self.guess_values(name[:-1], NUMBER, over=ARRAYS)
            elif guess is VECTOR and not is_stated(name, self.context) and self.context.of(name).sort:
                self.amend(name, sort=NUMBER)


def _shows_harmonic_numbers(phrase: Term) -> bool:
    indices = {x.args[1] for x in compounds(phrase) if x.op == "subscript" and x.args[0].name == "H"}
    sums = (binder_of(x) for x in compounds(phrase) if x.op == "sum")
    may_define = phrase.op == "Eq" and key(phrase.args[0]) == "H_"
    return not may_define and any(
        condition.op == "range"
        and any(condition.args[-1].free == index.free for index in indices)
        and body.op == "/"
        and condition.args[0] in terms.subterms(body.args[1])
        and body.ops <= {"/", "+", "neg", "number", "variable"}
        for _, _, condition, body in sums
    )


@lru_cache(maxsize=1 << 14)
def compounds(phrase: Term) -> list[Term]:
    return [part for part in terms.subterms(phrase) if part.args]
