"""How a sort spreads from one part of a phrase to the others."""

from contextlib import suppress

from boundkit.errors import InputError
from boundkit.kernel.language.terms import Term
from boundkit.notation.meaning import habits
from boundkit.notation.meaning.guesses import Guesses, compounds
from boundkit.notation.meaning.settling import settled
from boundkit.notation.meaning.sorts import (
    ARRAYS,
    MATRIX,
    NUMBER,
    SET,
    SET_OPERATIONS,
    VECTOR,
    is_row,
    key,
    known_sort,
    sort_of,
    values_of,
)
from boundkit.notation.meaning.symbols import Sort
from boundkit.notation.meaning.uses import leaves, slot
from boundkit.notation.phrases import binder_of

_LOEWNER = (r"\preceq", r"\succeq", r"\prec", r"\succ")
_INCLUSIONS = (r"\subset", r"\subseteq", r"\supset", r"\supseteq", r"\subsetneq")
# Without one of these or a known array, a phrase shows no more than its `uses`.
_TELLING = {"norm", "transpose", "inner", "trace", "det", "symmetric", "gradient", "hessian", "matrix"}
_TELLING |= {r"\in", r"\setminus", "{,}", "set of", *_LOEWNER, *_INCLUSIONS}
_COMPUTED = {"*", "/", "**", "+", "sum", "norm", "inner", "Abs", "log", "exp", "sqrt", "max", "min", "trace"}
_COMPUTED |= {"neg", "integral"}


class Propagation(Guesses):
    def propagate(self, phrase: Term) -> None:
        holds_array = not self.arrays.isdisjoint(name for name, _ in phrase.symbols)
        if not holds_array and phrase.ops.isdisjoint(_TELLING) and "T" not in phrase.free:
            return
        with suppress(InputError):
            phrase = settled(phrase, self.context)
        for part in compounds(phrase):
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
        elif len(args) == 2 and (
            op == "gradient" or (op == "apply" and args[0].op in ("gradient", "hessian"))
        ):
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
                        self.amend(key(element), size=args[1].args[1])
        elif op in _INCLUSIONS or op == "Size" or op == r"\setminus":
            for arg in args:
                self._expect(arg, SET)
            if op in _INCLUSIONS[:2] and key(args[0]) and (held := values_of(args[1], self.context)):
                self.guess_values(key(args[0]), held, over=(None,))

    def _visit_alike(self, parts: tuple[Term, ...]) -> None:
        """If one of them can only be a number, then a vector that was merely guessed is one too."""
        sorts = [sort_of(part, self.context) for part in parts]
        if not (sort := next((sort for sort in (MATRIX, VECTOR) if sort in sorts), None)):
            return
        for part in parts:
            self._expect(part, sort)
        if any(x.op in _COMPUTED and sort_of(x, self.context) is NUMBER for x in parts):
            for leaf in (leaf for part in parts for leaf in leaves(part)):
                self.demote(slot(leaf), sort_of(leaf, self.context))

    def _visit_member(self, part: Term) -> None:
        """x_t is another vector where x_i is a coordinate, and A_k another matrix."""
        name, whole = key(part), key(part.args[0])
        if name and len(part.args) == 2 and self.context.of(name).sort is None:
            sort = known_sort(whole, self.context)
            if sort is MATRIX or (sort is VECTOR and habits.is_time(part.args[1])):
                self.promote(name, sort, surely=False)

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
                before is not None
                and not last
                and self._may_give_a_matrix(factor, sorts[before], *sorts[place + 1 : place + 2])
            ):
                self._expect(factor, MATRIX)
            elif before is not None and last and sorts[before] is MATRIX and not self.is_number(slot(factor)):
                self._expect(factor, VECTOR)
            sorts[place] = sort_of(factor, self.context)

    def _may_give_a_matrix(self, call: Term, *neighbours: Sort) -> bool:
        """As f does in U f(D) V and in x^T f(A) x. A number is mostly written first."""
        if call.op != "apply" or self.is_number(slot(call)):
            return False
        return set(neighbours) == {MATRIX} or sort_of(call.args[1], self.context) is MATRIX

    def _may_be_matrix(self, factor: Term) -> bool:
        if name := slot(factor):
            return habits.is_capital(name) and not self.is_number(name)
        parts = factor.args if factor.op in ("+", "*") else factor.args[:1]
        return factor.op in ("+", "*", "neg", "/", "**", "transpose") and any(map(self._may_be_matrix, parts))

    def _expect(self, part: Term, sort: Sort, *, surely: bool = False, within: str = "") -> None:
        """Gives its letters the sorts that make it one of this sort."""
        op, args = part.op, part.args
        if name := slot(part):
            if within == "capitals" and not habits.is_capital(name):
                return
            if sort is VECTOR and habits.looks_like_matrix(name, within) and not self.is_number(name):
                sort = MATRIX if sort_of(part, self.context) is not VECTOR or within != "norm" else sort
            self.promote(name, sort, surely=surely)
        elif op == "*":
            self._expect_product(args, sort, surely=surely, within=within)
        elif op in ("sum", "mean over", "integral", "limit"):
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
            open_ = [x for x in factors if x.free and not self.is_number(slot(x)) and _may_be_array(x)]
            for factor in open_[-1:] or [x for x in factors[-1:] if surely]:
                self._expect(factor, sort, surely=surely, within=within)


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
