"""A normal form for products of matrices and vectors, as a pass from phrases to phrases.

Each product is multiplied out into words of atoms. An atom is a matrix, a column or a row that is no sum,
multiple or product: a letter, a function's value, an inverse, a mean, or the transpose of one of these.
"""

from collections.abc import Callable, Sequence
from fractions import Fraction

from boundkit.errors import InputError
from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import ONE, ZERO, Term
from boundkit.notation import phrases
from boundkit.notation.meaning import habits
from boundkit.notation.meaning.sorts import (
    ARRAYS,
    IDENTITY,
    MATRIX,
    NUMBER,
    VECTOR,
    inside,
    is_row,
    key,
    sort_of,
)
from boundkit.notation.meaning.symbols import Context, Sort
from boundkit.notation.phrases import binder_of

_MOST_WORDS = 400
_HIGHEST_POWER = 6
_TWO = terms.number(2)
ENTRYWISE = r"\odot"
_MULTILINEAR = (ENTRYWISE, r"\otimes")
_MULTIPLYING = ("*", "**", "transpose", "trace", "inner", *_MULTILINEAR)

type Word = Sequence[Term]
type Shortcut = tuple[list[Term], Term]
type Ending = Callable[[Products, Word], Term]


def prepared(phrase: Term, context: Context) -> Term:
    if not phrase.args or phrase.ops.isdisjoint({*_MULTIPLYING, "norm"}):
        return phrase
    return Products(context).normal(phrase)


def value_of(numeral: Term) -> Fraction | None:
    if numeral.op == "number":
        return numeral.value
    values = [value_of(arg) for arg in numeral.args] if numeral.op in ("neg", "/") else [None]
    match values:
        case [Fraction() as value]:
            return -value
        case [Fraction() as top, Fraction() as bottom] if bottom:
            return top / bottom
    return None


class Products:
    """Each of the `shortcuts` is a word and its value, which has fewer matrices and vectors."""

    def __init__(
        self, context: Context, symmetric: frozenset[Term] = frozenset(), shortcuts: Sequence[Shortcut] = ()
    ) -> None:
        self.context, self.symmetric, self.shortcuts, self._spent = context, symmetric, shortcuts, [0]

    def sort(self, phrase: Term) -> Sort:
        return sort_of(phrase, self.context)

    def _inside(self, binder: phrases.Binder) -> Products:
        bound = {letter.name for letter in binder.letters}
        free = frozenset(x for x in self.symmetric if x.free.isdisjoint(bound))
        shortcuts = [x for x in self.shortcuts if Term("list", *x[0], x[1]).free.isdisjoint(bound)]
        within = Products(inside(binder, self.context), free, shortcuts)
        within._spent = self._spent
        return within

    def normal(self, phrase: Term) -> Term:
        if phrase.op in phrases.BINDERS:
            return terms.rebuild(phrase, self._inside(binder_of(phrase)).normal)
        if not phrase.args:
            return phrase
        if phrase.op in ("norm", "inner") and (plain := self._in_plain_space(phrase)):
            return self.normal(plain)
        if phrase.op == "**" and phrase.args[0].op == "norm" and (square := self._square(*phrase.args)):
            return square
        if phrase.op in phrases.DRESSINGS and key(phrase):
            return phrase
        written, phrase = phrase, terms.rebuild(phrase, self.normal)
        if phrase.op not in _MULTIPLYING:
            return phrase
        sorts = [self.sort(arg) for arg in written.args]
        if phrase.op == "transpose" and sorts[0] is NUMBER:
            return phrase.args[0]
        if set(sorts) == {NUMBER} or not set(sorts) <= {NUMBER, *ARRAYS}:
            return phrase
        match phrase.op, phrase.args:
            case "transpose", (array,):
                return self.transposed(array)
            case "trace", (matrix,) if sorts == [MATRIX]:
                return self.expanded([matrix], Products._trace)
            case "inner", (left, right) if sorts[0] is sorts[1]:
                return self.inner(left, right)
            case op, factors if op in _MULTILINEAR and len({*sorts}) == 1:
                return self._multilinear(op, factors)
            case "**", _ if sorts == [MATRIX, NUMBER]:
                return self.expanded([phrase], Products._product)
            case "*", factors if sorts.count(NUMBER) < len(sorts) - 1 and self.sort(phrase) is not Sort.OTHER:
                return self._multiplied(factors)
        return phrase

    def _in_plain_space(self, phrase: Term) -> Term | None:
        """The inner product of a space H is the plain one of the images under some linear map."""
        *vectors, space = phrase.args
        if len(vectors) != 1 + (phrase.op == "inner") or any(self.sort(x) is not VECTOR for x in vectors):
            return None
        if phrase.op == "inner" and self.sort(space) is MATRIX:
            return Term("inner", vectors[0], space * vectors[1])
        if not habits.is_hilbert_space(space):
            return None
        images = [Term("embedding", space) * self.column(x) for x in vectors]
        return Term(phrase.op, *images, *[_TWO] * (phrase.op == "norm"))

    def _multiplied(self, factors: Word) -> Term:
        """A row times a column is left whole, for the kernel to multiply out."""
        arrays = [factor for factor in factors if self.sort(factor) is not NUMBER]
        if len(arrays) == 2 and self._shapes(arrays) == "rc":
            scalars = [factor for factor in factors if factor not in arrays]
            return terms.multiply(*scalars, self.inner(*arrays))
        return self.expanded(factors, Products._product)

    def _multilinear(self, product: str, factors: Word) -> Term:
        """Only the entrywise product of vectors commutes: between matrices its sign may be Khatri-Rao's."""
        self._spend()
        taken = Term("list", *factors).free
        for place, factor in enumerate(factors):
            op, before, after = factor.op, factors[:place], factors[place + 1 :]
            parts = self._factors(factor) if op in ("*", "neg", "/") else [factor]
            scalars = [part for part in parts if self.sort(part) is NUMBER]
            is_even = all(self.sort(arg) is self.sort(factor) for arg in factor.args)
            if op == product and is_even:
                return self._multilinear(product, [*before, *factor.args, *after])
            if op == "+" and is_even:
                return terms.add(*(self._multilinear(product, [*before, x, *after]) for x in factor.args))
            if scalars:
                array = terms.multiply(*(part for part in parts if part not in scalars))
                return terms.multiply(*scalars, self._multilinear(product, [*before, array, *after]))
            if op == "sum" and taken.isdisjoint(x.name for x in binder_of(factor).letters):
                binder = binder_of(factor)
                body = self._inside(binder)._multilinear(product, [*before, binder.body, *after])
                return binder._replace(body=body).phrase
        commutes = product == ENTRYWISE and self.sort(factors[0]) is VECTOR
        return Term(product, *(sorted(factors, key=_plainness) if commutes else factors))

    def _spend(self) -> None:
        self._spent[0] += 1
        if self._spent[0] > _MOST_WORDS:
            raise InputError("a product of matrices has too many terms to multiply out")

    def _square(self, norm: Term, power: Term) -> Term | None:
        array, *index = map(self.normal, norm.args)
        sort = self.sort(array)
        if power is not _TWO or sort not in ARRAYS:
            return None
        if sort is VECTOR and index and self.sort(index[0]) is MATRIX:
            column = self.column(array)
            return self.expanded([self.transposed(column), index[0], column], Products._product)
        if habits.norm_kind(index, sort, self.context.customs) == "2" and self._holds_products(array):
            return self.inner(array, array)
        return None

    def _holds_products(self, array: Term) -> bool:
        if array.op == "sum":
            return self._inside(binder_of(array))._holds_products(binder_of(array).body)
        if array.op not in ("+", "neg", "/", "*", "mean"):
            return array.op == "transpose" and self.sort(array) is MATRIX
        arrays = [arg for arg in array.args if self.sort(arg) in ARRAYS]
        return (array.op == "*" and len(arrays) > 1) or any(map(self._holds_products, arrays))

    def column(self, vector: Term) -> Term:
        return self.transposed(vector) if is_row(vector, self.context) else vector

    def inner(self, left: Term, right: Term) -> Term:
        of_vectors = self.sort(left) is VECTOR
        if of_vectors:
            left, right = self.column(left), self.column(right)
        if not (self._holds_products(left) or self._holds_products(right)):
            return Term("inner", left, right)
        return self.expanded(
            [self.transposed(left), right], Products._product if of_vectors else Products._trace
        )

    def transposed(self, array: Term) -> Term:
        """Of a phrase in normal form."""
        op, args = array.op, array.args
        is_symmetric = array in self.symmetric or phrases.head_of(array).op == "hessian"
        if is_symmetric or self.sort(array) not in ARRAYS or self._is_identity(array):
            return array
        if op == "transpose":
            return args[0]
        if op in ("+", "neg", "/"):
            return terms.rebuild(array, self.transposed)
        if op == "*":
            scalars = [arg for arg in args if self.sort(arg) is NUMBER]
            return terms.multiply(*scalars, *(self.transposed(x) for x in args[::-1] if x not in scalars))
        if op == "**" and self.sort(array) is MATRIX and (power := value_of(args[1])) is not None:
            # A root is that of a positive semidefinite matrix.
            return Term(op, self.transposed(args[0]), args[1]) if power.denominator == 1 else array
        if op in ("sum", "mean over"):
            binder = binder_of(array)
            return binder._replace(body=self._inside(binder).transposed(binder.body)).phrase
        if op == "mean" and args[1].op != "given":
            return Term(op, args[0], self.transposed(args[1]), *args[2:])
        return Term("transpose", array)

    def expanded(self, factors: Word, ending: Ending) -> Term:
        """The sum, over the words of this product, of what `ending` makes of each."""
        self._spend()
        flat = [part for factor in factors for part in self._factors(factor)]
        scalars = [factor for factor in flat if self.sort(factor) is NUMBER]
        word = self._cancelled([factor for factor in flat if factor not in scalars])
        for place, factor in enumerate(word):
            if spread := self._spread(word[:place], factor, word[place + 1 :], ending):
                return terms.multiply(*scalars, spread)
            for old, new in (x for x in self.shortcuts if word[place : place + len(x[0])] == x[0]):
                shorter = [*word[:place], new, *word[place + len(old) :]]
                return ZERO if new is ZERO else terms.multiply(*scalars, self.expanded(shorter, ending))
        return terms.multiply(*scalars, ending(self, word))

    def shortcuts_in(self, left: Term, right: Term) -> list[Shortcut]:
        """What an equation such as U^T U = I or A x = 2 x says, and its transpose."""
        for long, short in ((left, right), (right, left)):
            word, value = self._factors(self.normal(long)), self.normal(short)
            arrays = [x for x in self._factors(value) if self.sort(x) is not NUMBER]
            is_word = len(word) > 1 and all(self.sort(x) in ARRAYS for x in word)
            is_alike = value is ZERO or (self.sort(value) is self.sort(long) and len(arrays) == 1)
            if is_word and is_alike and all(x.op != "+" for x in arrays) and "r" not in self._shapes(word):
                return [(word, value), (self._reversed(word), self.transposed(value))]
        return []

    def _factors(self, factor: Term) -> list[Term]:
        op, args = factor.op, factor.args
        if self.sort(factor) is NUMBER:
            return [factor]
        if op == "*":
            return [part for arg in args for part in self._factors(arg)]
        if op == "neg":
            return [-ONE, *self._factors(args[0])]
        if op == "/" and self.sort(args[1]) is NUMBER:
            return [ONE / args[1], *self._factors(args[0])]
        if op == "**" and self.sort(factor) is MATRIX and (power := value_of(args[1])) is not None:
            if power.denominator == 1 and abs(power) <= _HIGHEST_POWER:
                return (
                    self._factors(args[0]) * int(power) if power > 0 else self._inverses(args[0], int(-power))
                )
            return [Term(op, args[0], terms.number(power))]
        return [factor]

    def _inverses(self, matrix: Term, count: int) -> list[Term]:
        """Only numbers come out of an inverse: the factors of an invertible product need not be square."""
        parts = self._factors(matrix)
        scalars = [part for part in parts if self.sort(part) is NUMBER]
        base = terms.multiply(*(part for part in parts if part not in scalars))
        if base.op == "**" and base.args[1] is -ONE:
            inverse = self._factors(base.args[0])
        else:
            inverse = [base if self._is_identity(base) else Term("**", base, -ONE)]
        return [*(ONE / scalar for scalar in scalars), *inverse] * count or [IDENTITY]

    def _cancelled(self, word: list[Term]) -> list[Term]:
        """An inverse that is written is taken to exist."""
        for place, factor in enumerate(word):
            before, after = word[:place], word[place + 1 :]
            if self._is_identity(factor) and len(word) > 1:
                return self._cancelled(before + after)
            if factor.op != "**" or factor.args[1].op != "number":
                continue
            base, power = factor.args[0], factor.args[1].value
            run = list(base.args) if base.op == "*" else [base]
            for start, (other, more) in (
                (n, _as_power(word[n])) for n in (place + 1, place - 1) if 0 <= n < len(word)
            ):
                if power.denominator > 1 and other is base:
                    merged = self._factors(Term("**", base, terms.number(power + more)))
                    if all(self.sort(x) is MATRIX for x in merged):
                        low = min(place, start)
                        return self._cancelled(word[:low] + merged + word[low + 2 :])
            if power == -1 and after[: len(run)] == run:
                return self._cancelled([*before, IDENTITY, *after[len(run) :]])
            if power == -1 and before[-len(run) :] == run:
                return self._cancelled([*before[: -len(run)], IDENTITY, *after])
        return word

    def _spread(self, before: Word, factor: Term, after: Word, ending: Ending) -> Term | None:
        """The product as a sum, if this factor is one."""
        if factor.op == "+":
            if len({self.sort(arg) for arg in factor.args if arg is not ZERO}) > 1:
                raise InputError("a sum mixes numbers, vectors and matrices")
            summands = (arg for arg in factor.args if arg is not ZERO)
            return terms.add(*(self.expanded([*before, part, *after], ending) for part in summands))
        if factor.op == "mean" and factor.args[1].op != "given" and self._is_fixed([*before, *after]):
            body = self.expanded([*before, factor.args[1], *after], ending)
            return Term("mean", factor.args[0], body, *factor.args[2:])
        if factor.op != "sum" and (factor.op != "mean over" or before or after):
            return None
        binder, taken = binder_of(factor), Term("list", *before, *after).free
        for letter in (letter for letter in binder.letters if letter.name in taken):
            fresh = terms.fresh_variable(letter.name + "'", taken | binder.body.free | binder.condition.free)
            if self.sort(letter) is not NUMBER:
                return None
            parts = terms.substitute(Term("list", *binder.letters, *binder[2:]), {letter.name: fresh}).args
            binder = phrases.Binder(binder.op, parts[:-2], *parts[-2:])
        body = self._inside(binder).expanded([*before, binder.body, *after], ending)
        return binder._replace(body=body).phrase

    def _is_fixed(self, word: Word) -> bool:
        """The context says by now which letters are random. Of two means, neither goes into the other."""
        whole = Term("list", *word)
        return whole.ops.isdisjoint(phrases.MEANS) and not any(self.context.of(x).random for x in whole.free)

    def _is_identity(self, matrix: Term) -> bool:
        if not habits.is_identity(key(matrix)):
            return matrix is IDENTITY
        return self.sort(matrix) is MATRIX and habits.is_identity_in(self.context, matrix)

    def _shapes(self, word: Word) -> str:
        return "".join("m" if self.sort(x) is MATRIX else "cr"[is_row(x, self.context)] for x in word)

    def _reversed(self, word: Word) -> list[Term]:
        return [self.transposed(atom) for atom in reversed(word)]

    def _product(self, word: Word) -> Term:
        """Each row, with the matrices and the column after it, is a number."""
        scalars, rest = [], list[Term]()
        for atom in word:
            rest.append(atom)
            shapes = self._shapes(rest)
            if shapes.endswith("c") and (start := shapes[:-1].rstrip("m")).endswith("r"):
                form, rest = rest[len(start) - 1 :], rest[: len(start) - 1]
                scalars.append(self._halved([form, self._reversed(form)]))
        if scalars and len(rest) > 1:
            return terms.multiply(*scalars, self.expanded(rest, Products._product))
        return terms.multiply(*scalars, *rest)

    def _trace(self, word: Word) -> Term:
        shapes = self._shapes(word)
        if "r" in shapes:
            return self.expanded([*word[shapes.index("r") :], *word[: shapes.index("r")]], Products._product)
        turns = [[*word[place:], *word[:place]] for place in range(len(word))]
        if (shorter := min(map(self._cancelled, turns), key=len)) and len(shorter) < len(word):
            return self.expanded(shorter, Products._trace)
        if word[1:]:
            return self._halved([*turns, *map(self._reversed, turns)])
        if self._is_identity(word[0]) and word[0].op == "subscript" and len(word[0].args) == 2:
            return word[0].args[1] if word[0].args[1].op == "variable" else Term("trace", *word)
        if word[0] is IDENTITY:
            raise InputError("the size of an identity matrix is not known")
        return Term("trace", min(word[0], self.transposed(word[0]), key=_plainness))

    def _halved(self, words: list[list[Term]]) -> Term:
        """Words with one value as one inner product, so that x^T A^T A x is the square of a length."""
        cuts = {len(words[0]) // 2, (len(words[0]) + 1) // 2}
        halves = [
            sorted((terms.multiply(*self._reversed(word[:cut])), terms.multiply(*word[cut:])), key=_plainness)
            for word in words
            for cut in cuts
        ]
        return min((Term("inner", *pair) for pair in halves), key=lambda x: (len({*x.args}), _plainness(x)))


def _as_power(matrix: Term) -> tuple[Term, Fraction]:
    is_power = matrix.op == "**" and matrix.args[1].op == "number"
    return (matrix.args[0], matrix.args[1].value) if is_power else (matrix, Fraction(1))


def _plainness(phrase: Term) -> tuple[int, str]:
    return phrase.text.count("transpose"), phrase.text
