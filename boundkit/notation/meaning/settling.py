"""Settles what a phrase's spelling leaves open: product or call, power or label, letter or constant."""

from itertools import pairwise

from boundkit.errors import InputError
from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import Term
from boundkit.notation import phrases
from boundkit.notation.meaning import habits
from boundkit.notation.meaning.calls import Calls
from boundkit.notation.meaning.sorts import (
    ARRAYS,
    CALLS,
    EVENT,
    FUNCTION,
    IDENTITY,
    MATRIX,
    NUMBER,
    SCRIPTS,
    SET,
    VECTOR,
    inside,
    is_row,
    key,
    known_sort,
    sort_of,
    values_of,
)
from boundkit.notation.meaning.symbols import Context
from boundkit.notation.meaning.uses import POSTFIXES, Use, uses_in
from boundkit.notation.phrases import binder_of, letter_of

_OF_A_POLICY = frozenset({"V", "Q", "J", "A", "P", "d", "v", "q"})
_E, _DELTA = Term("E"), terms.variable(r"\Delta")


def settled(phrase: Term, context: Context, *, differences: bool = True) -> Term:
    """Raises `InputError` where two readings differ and nothing decides between them."""
    phrase = _with_differences(phrase, context) if differences else phrase
    return _Settler(phrase, context).visit(phrase)


def _with_differences(phrase: Term, context: Context) -> Term:
    r"""\Delta x is one more symbol of the sort of x, unless \Delta is a number in its own right."""
    said = context.of(_DELTA.name)
    if _DELTA.name not in phrase.free or said.stated or said.declared or said.made_of is not None:
        return phrase

    def marked(part: Term) -> Term:
        if part.name:
            return Term("superscript", part, terms.variable("difference"))
        return Term(part.op, marked(part.args[0]), *part.args[1:])

    def joined(part: Term) -> Term:
        factors: list[Term] = []
        for factor in part.args if part.op == "*" else ():
            base = factor.args[0] if factor.op == "**" else factor
            is_difference = factors[-1:] == [_DELTA] and phrases.head_of(base).name
            factors[len(factors) - bool(is_difference) :] = [marked(factor) if is_difference else factor]
        return terms.multiply(*factors) if len(factors) < len(part.args) and factors else part

    changed = phrases.rewritten(phrase, joined)
    return phrase if _DELTA.name in changed.free else changed


def doubts_about(phrase: Term, context: Context) -> list[str]:
    """The choices in a settled phrase on which no counterexample may rest."""
    doubts = []
    uses = uses_in(phrase)
    for part in phrases.parts_of(phrases.uncancelled(phrase)):
        name = key(part.args[0]) if part.args else ""
        letter, symbol = name.rstrip("_"), context.of(name.rstrip("_"))
        if part.op in CALLS and name and not (symbol.stated or symbol.declared):
            doubts.append(f"{letter} is taken for a function, of which nothing is known")
        elif part.op == "superscript" and name and sort_of(part, context) is NUMBER and not symbol.iterate:
            doubts.append(f"the superscripts of {letter} may be powers")
        elif part.op == "**" and name and not (symbol.stated or symbol.declared):
            counted = part.args[1].free in ({"k"}, {"t"}) and habits.is_iterate_letter(name)
            if (name, Use.UNRAISED) not in uses and (counted or (name, Use.STEPPED) in uses):
                doubts.append(f"the superscripts of {letter} may be indices")
            if part.args[1].name == "T" and habits.is_capital(name) and not context.of("T").stated:
                doubts.append("^T may be a transpose")
        elif part.op == "*" and _DELTA in part.args[:-1] and not context.of(_DELTA.name).stated:
            doubts.append(r"\Delta may be a difference and no factor")
    for part in (part for part in terms.subterms(phrase) if part.op == "*"):
        names = (key(x) for x, after in pairwise(part.args) if key(x) and after.op == "+")
        doubts += [f"{x.rstrip('_')}(...) may be a call" for x in names if _is_guessed_factor(x, context)]
    unit = context.of("i")
    is_open = "i" in phrase.free and ("i", Use.COUNT) not in uses and not (unit.stated or unit.declared)
    if phrase.op == "Eq" and ("i", Use.BARE) in uses and (unit.sort is None or is_open):
        doubts.append("i may be the imaginary unit")
    if phrase.op in ("Eq", "Ne") and context.customs.modular:
        doubts.append("its arithmetic may be that of a finite field")
    return list(dict.fromkeys(doubts))


def _is_guessed_factor(name: str, context: Context) -> bool:
    """It stands nowhere without its bracket, and is no letter that is nearly always a number."""
    letter = context.of(name.rstrip("_"))
    is_known = letter.stated or letter.declared or letter.integer or context.of(name).called is False
    return not is_known and (habits.is_signal_letter(name) or not habits.is_factor_letter(name))


class _Settler(Calls):
    def visit(self, part: Term, *, before_factor: bool = False) -> Term:
        op, args = part.op, part.args
        if habits.is_identity(key(part)) and self._is_identity(part):
            return IDENTITY
        if op == "norm" and args[1:] and (habits.is_matrix_norm(args[1]) or habits.is_star(args[1])):
            return Term(op, self.visit(args[0]), habits.as_label(args[1]))
        if op == "variable":
            return habits.CONSTANTS[part.name] if self.is_constant(part.name) else part
        if not args:
            return part
        if op in phrases.BINDERS:
            return self._binder(part)
        if op in SCRIPTS and key(part):
            return self._scripted(part)
        if op in POSTFIXES and (call := _innermost(part)).op in CALLS and self.is_product(call, part):
            factors = (call.args[0], _with_innermost(part, Term("*", call.args[1])))
            return self._product(factors, before_factor=before_factor)
        if op in CALLS:
            return self._product(args) if self.is_product(part, part) else self._call(part)
        if op == "*":
            return self._product(args, before_factor=before_factor)
        if op == "**":
            return self._power(*args, before_factor=before_factor)
        if op in phrases.MEANS:
            return Term(op, args[0], *map(self.visit, args[1:]))
        if op == "dot":
            return self._dot([*map(self.visit, args)])
        if op == r"\times":
            return self._times([*map(self.visit, args)])
        if op == "subscript" and args[0].op == "inner":
            return Term("inner", *map(self.visit, (*args[0].args, *args[1:])))
        part = terms.rebuild(part, self.visit)
        if op in (r"\log", r"\lg"):
            return self._logarithm(part)
        if op == "exp" and self.context.customs.exp_base:
            return Term("**", self.context.customs.exp_base, *part.args)
        if op == "positive part":
            return Term("Max", *part.args, terms.ZERO)
        if op == "trace" and self.sort(part.args[0]) is NUMBER and "transpose" in part.ops:
            return part.args[0]
        if op == "log" and part.args[1:] == (_E,):
            return Term(op, part.args[0])
        return self._bars(part.args[0]) if op == "Abs" else part

    def _is_identity(self, matrix: Term) -> bool:
        """Its subscript is kept where a trace may need it."""
        is_usual = self.sort(matrix) is MATRIX and habits.is_identity_in(self.context, matrix)
        return is_usual and not (matrix.args and "trace" in self.ops)

    def _binder(self, part: Term) -> Term:
        binder, outer = binder_of(part), (self.context, self.bound)
        self.bound |= {letter.name for letter in binder.letters}
        self.context = inside(binder, self.context)
        try:
            return binder._replace(
                condition=self.visit(binder.condition), body=self.visit(binder.body)
            ).phrase
        finally:
            self.context, self.bound = outer

    def _scripted(self, part: Term) -> Term:
        """The letter itself is no constant: e_i is a name."""
        base, *scripts = part.args
        if part.op == "superscript" and base.op == "variable" and self.is_constant(base.name):
            return self._power(base, *scripts)
        if part.op == "subscript" and len(scripts) == 1 and self._is_harmonic(base):
            return Term("harmonic", self.visit(scripts[0]))
        base = self._scripted(base) if base.op in SCRIPTS else base
        if part.op == "superscript" and base.op == "harmonic":
            return Term("harmonic", *base.args, *map(self.visit, scripts))
        return Term(part.op, base, *(x if x.op == "variable" else self.visit(x) for x in scripts))

    def _is_harmonic(self, head: Term) -> bool:
        said = self.context.of("H")
        is_own = said.declared or said.stated or said.described or said.arbitrary or said.made_of is not None
        return head.name == r"\mathrm{H}" or (
            head.name == "H" and self.context.of("H_").harmonic and not is_own
        )

    def _call(self, call: Term) -> Term:
        if known := self.operator(call):
            return terms.rebuild(known, self.visit)
        head, args = call.args[0], [*map(self.visit, call.args[1:])]
        if head.op in ("+", "neg") and self._is_function(head):
            return terms.rebuild(head, lambda part: self._call(Term(call.op, part, *call.args[1:])))
        if head.op == "**" and key(head.args[0]):
            # f^{-1} and f^k are functions of their own, and f^2 may be one.
            return Term(
                call.op, Term("superscript", self._head(head.args[0]), self.visit(head.args[1])), *args
            )
        return Term(call.op, self._head(head), *args)

    def _is_function(self, part: Term) -> bool:
        if part.op in ("+", "neg"):
            return all(map(self._is_function, part.args))
        return bool(key(part)) and (self.sort(part) is FUNCTION or bool(self.symbol(key(part)).called))

    def _head(self, head: Term) -> Term:
        return head if head.op == "variable" else self.visit(head)

    def _product(self, written: tuple[Term, ...], *, before_factor: bool = False) -> Term:
        factors: list[Term] = []
        for place, part in enumerate(written):
            factor = self.visit(part, before_factor=before_factor or place + 1 < len(written))
            if factors and factors[-1].op in ("+", r"\circ") and self.sort(factors[-1]) is FUNCTION:
                factors[-1] = Term("apply", factors[-1], factor)
            elif factor.op in terms.RELATIONS and written[1:]:
                factors.append(Term("indicator", factor))
            else:
                factors.append(factor)
        return _joined(factors)

    def _dot(self, sides: list[Term]) -> Term:
        """Between two columns it is their inner product."""
        columns = [n for n, x in enumerate(sides) if self.sort(x) is VECTOR and not is_row(x, self.context)]
        if len(columns) == 1 and not any(self.sort(x) in ARRAYS for x in sides[: columns[0]]):
            likely = [
                n for n, x in enumerate(sides) if n != columns[0] and self._may_be_vector(x, n > columns[0])
            ]
            columns = sorted([*columns, *likely])
        if columns and terms.ZERO in sides:
            return terms.ZERO
        if len(columns) == 2 and MATRIX not in map(self.sort, sides):
            first, second = columns
            *scalars, left = sides[first].args if sides[first].op == "*" else [sides[first]]
            if any(self.sort(x) is not NUMBER for x in scalars):
                scalars, left = [], sides[first]
            sides[first] = _joined([*scalars, Term("inner", left, sides.pop(second))])
        return _joined(sides)

    def _times(self, sides: list[Term]) -> Term:
        """Between sets it makes pairs, and between two vectors it may be a cross product."""
        sorts = [*map(self.sort, sides)]
        is_set = any(habits.is_set_letter(phrases.head_of(_innermost(x)).name) for x in sides)
        if is_set or sorts.count(VECTOR) > 1 or not set(sorts) <= {NUMBER, *ARRAYS}:
            return Term(r"\times", *sides)
        return _joined(sides)

    def _may_be_vector(self, part: Term, is_second: bool) -> bool:
        """Of what is joined to a vector by a dot. A number is mostly written first."""
        if part.op in ("+", "neg", "sum"):
            parts = [binder_of(part).body] if part.op == "sum" else part.args
            return all(self._may_be_vector(x, is_second) for x in parts)
        if part.op == "apply":
            return is_second and bool(key(part.args[0])) and values_of(part.args[0], self.context) is None
        name = key(part)
        is_likely = habits.is_vector_letter(name) or (is_second and letter_of(name) in ("y", "g", "p", "q"))
        return bool(name) and known_sort(name, self.context) is None and is_likely

    def _power(self, written: Term, raised: Term, *, before_factor: bool = False) -> Term:
        base, name = self.visit(written), key(written)
        sort, symbol = self.sort(base), self.symbol(name)
        iterate = symbol.iterate or self.context.of(name.rstrip("_")).iterate
        if raised.name == "T" and self._is_transposed(base, before_factor=before_factor, iterate=iterate):
            return Term("transpose", base)
        if raised is -terms.variable("T") and sort is MATRIX:
            return Term("transpose", base**-terms.ONE)
        if raised.op == r"\times" and (sort is SET or habits.is_set_letter(name)):
            return Term("**", base, terms.rebuild(raised, self.visit))
        if raised.name in ("c", "C", r"\mathsf{c}", r"\mathrm{c}") and sort in (SET, EVENT):
            return Term("complement", base)
        of_policy = raised.name == r"\pi" and letter_of(name) in _OF_A_POLICY and not symbol.declared
        power = raised if of_policy else self.visit(raised)
        if base is _E or (written.name == "e" and power.free and not (symbol.stated or symbol.sort)):
            return Term("exp", power)
        iterate = iterate or (sort in ARRAYS and (name, Use.STEPPED) in self.uses)
        is_index = power.op != "/" and power.value >= 0 and power.value.denominator == 1
        is_index &= power.value < 2 or sort in ARRAYS or self.context.of(name).iterate
        labels = of_policy or (sort is VECTOR and power.free) or self.sort(power) in (FUNCTION, SET, VECTOR)
        if name and (labels or (iterate and is_index)):
            return Term("superscript", base, power)
        if name == "C_" and not (symbol.stated or symbol.declared) and power.op != "number":
            raise InputError(r"C with two scripts may be a binomial coefficient; write \binom or declare C")
        return Term("**", base, power)

    def _is_transposed(self, base: Term, *, before_factor: bool, iterate: bool) -> bool:
        horizon = self.context.of("T")
        counts = horizon.sort is NUMBER or bool(horizon.integer)
        if self.sort(base) in ARRAYS:
            return before_factor or not iterate
        if horizon.declared or not base.free:
            return False
        parts = base.args if base.op == "+" else [base]
        names = [key(part.args[-1] if part.op in ("*", "neg") else phrases.head_of(part)) for part in parts]
        if not all(names) or any(known_sort(name, self.context) is NUMBER for name in names):
            return False
        if counts:
            return before_factor and all(habits.is_vector_letter(x) or habits.is_capital(x) for x in names)
        return before_factor or all(map(habits.is_capital, names))

    def _logarithm(self, part: Term) -> Term:
        base, bases = self.context.customs.log_base, self.context.customs.doubtful_bases
        if base is None and bases:
            raise InputError(
                f"the text gives logarithms the base {' and '.join(bases)}; declare the base of these"
            )
        if base is None and part.op == r"\lg":
            raise InputError(r"\lg may be to base 2 or 10; declare the base of logarithms")
        return Term("log", *part.args, *([] if base in (None, _E) else [base]))

    def _bars(self, part: Term) -> Term:
        sort, name = self.sort(part), key(part)
        if sort is SET or (name and habits.is_script(name) and known_sort(name, self.context) is None):
            return Term("Size", part)
        return Term("Abs" if sort is NUMBER else "modulus", part)


def _joined(parts: list[Term]) -> Term:
    factors = [x for part in parts for x in (part.args if part.op == "*" else [part])]
    return Term("*", *factors) if factors[1:] else factors[0]


def _innermost(part: Term) -> Term:
    return _innermost(part.args[0]) if part.op in POSTFIXES else part


def _with_innermost(part: Term, new: Term) -> Term:
    return Term(part.op, _with_innermost(part.args[0], new), *part.args[1:]) if part.op in POSTFIXES else new
