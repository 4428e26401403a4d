"""Whether a letter before a bracket is a factor, a function of the author's, or a known operator."""

from dataclasses import replace

from boundkit.errors import InputError
from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import Term
from boundkit.notation.meaning import habits
from boundkit.notation.meaning.sorts import (
    ARRAYS,
    CALLS,
    EVENT,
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
from boundkit.notation.meaning.symbols import Context, Sort, Symbol
from boundkit.notation.meaning.uses import Use, may_be_product, needs_bracket, uses_in
from boundkit.notation.phrases import letter_of

# Upright names with the operators that they stand for, and the numbers of their arguments.
_OPERATORS = {
    "erf": ("erf", 1),
    "kl": ("kl", 2),
    "KlInverse": ("KlInverse", 2),
    "BinomialLimit": ("BinomialLimit", 3),
    **dict.fromkeys(("tr", "Tr", "trace", "Trace"), ("trace", 1)),
    "det": ("det", 1),
}
_E = Term("E")


class Calls:
    def __init__(self, whole: Term, context: Context) -> None:
        self.uses, self.ops, self.context = uses_in(whole), whole.ops, context
        self.bound: frozenset[str] = frozenset()

    def sort(self, part: Term) -> Sort:
        return sort_of(part, self.context)

    def symbol(self, name: str) -> Symbol:
        """What is stated of a letter holds for it with the stated number of subscripts."""
        letter = name.rstrip("_")
        whole, own = self.context.of(letter), self.context.of(name)
        if name != letter and (whole.declared or (whole.stated and whole.indices == len(name) - len(letter))):
            return replace(whole, called=own.called, iterate=own.iterate or whole.iterate)
        return own

    def is_constant(self, name: str) -> bool:
        if name not in habits.CONSTANTS or name in self.bound:
            return False
        symbol = self.context.of(name)
        return not (symbol.sort or symbol.stated or symbol.declared or symbol.described or symbol.arbitrary)

    def is_product(self, call: Term, whole: Term) -> bool:
        """Whether n(k - 1) is one. `whole` is the call with any power or the like that follows it."""
        head, raised = call.args[0], call.args[0].op == "**"
        if not may_be_product(call):
            return False
        name, argument = key(head.args[0] if raised else head), call.args[1]
        if head.op in CALLS:
            return self.is_product(head, head)
        if not name:
            is_value = self.sort(head) in ARRAYS or not (key(argument) or self.sort(head) is FUNCTION)
            return head.op not in ("gradient", "hessian") and is_value
        symbol, sort = self.symbol(name), known_sort(name, self.context)
        if sort in (SET, EVENT, OTHER) or self.operator(call) or (sort is FUNCTION and symbol.stated):
            return False
        needed = needs_bracket(argument, followed=whole is not call)
        complement = argument.op == "+" and argument.args[0].op == "number"
        if sort is VECTOR and values_of(head, self.context) is NUMBER:
            return False
        if sort in ARRAYS:
            is_transposed = "transpose" in (whole.op, head.op) or "T" in (x.name for x in head.args[1:])
            is_array = self.sort(argument) in ARRAYS
            is_open = sort is MATRIX and (not symbol.called or (symbol.stated and argument.op == "*"))
            return (
                (is_transposed and (is_array or raised))
                or (is_open and (needed or is_array))
                or (needed and (is_array or complement) and (name, Use.CALLED) not in self.uses)
            )
        if (symbol.declared and sort is not FUNCTION and not symbol.random) or (
            self.is_constant(name) and (raised or not key(argument))
        ):
            return True
        if whole.op == "positive part" and not (habits.is_function_letter(name) or symbol.called):
            return True
        if complement and (name, Use.BARE) in uses_in(argument):
            return True
        if sort is NUMBER and not key(argument) and (name, Use.UNRAISED) in uses_in(argument):
            return True  # x is no function of g(x)
        if key(argument) or (
            (name, Use.CALLED) in self.uses and not (needed and habits.is_rate_letter(name))
        ):
            return False
        if (symbol.stated and sort is NUMBER) or symbol.integer:
            return True
        if habits.is_function_letter(name) or (raised and head.args[1] is -terms.ONE and symbol.called):
            return False
        if (name, Use.BARE) in self.uses or (
            symbol.called is False and (needed or habits.is_factor_letter(name))
        ):
            return True
        if habits.is_shift(argument) and habits.is_signal_letter(name):
            return False
        if needed and habits.is_rate_letter(name) and sort is not FUNCTION and not habits.is_time(argument):
            return True
        if symbol.called or not needed or not habits.is_one_letter(name):
            return False
        if habits.is_factor_letter(name) or raised or (complement and not habits.is_often_applied(name)):
            return True
        # What holds for every function holds for a factor too, unless a power reaches less far.
        if whole is not call and argument.op == "+":
            raise InputError(f"{name.rstrip('_')}(...) may be a call or a product; declare it")
        return False

    def operator(self, call: Term) -> Term | None:
        head, *args = call.args
        symbol, customs = self.context.of(head.name), self.context.customs
        args = list(args[0].args) if args[0].op == "versus" and len(args) == 1 else args
        if head.op != "variable" or symbol.declared or (head.name, Use.BARE) in self.uses:
            return None
        if head.name == r"\Gamma":
            own = customs.own_gamma or symbol.sort not in (None, FUNCTION) or len(args) > 1
            return None if own or not may_be_product(call) else Term("gamma", *args)
        op, count = _OPERATORS.get(letter_of(head.name), ("", 0))
        in_nats = not customs.doubtful_bases and customs.log_base in (None, _E)
        if op in ("kl", "KlInverse") and not (in_nats and all(self.sort(x) is NUMBER for x in args)):
            return None
        return Term(op, *args) if count == len(args) and "_" not in head.name else None
