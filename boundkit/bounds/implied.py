"""What a formula in sympy says beside its value: its symbols' declarations, and the way its ranges run."""

from collections.abc import Iterator, Mapping, Sequence

import sympy
from sympy.core.assumptions import assumptions as known_of

from boundkit.bounds.conditions import SIGNS, domain_of
from boundkit.bounds.evaluation.walker import outermost_range
from boundkit.errors import InputError


def declared_conditions(
    formulas: Sequence[sympy.Basic], variables: Mapping[str, sympy.Basic]
) -> tuple[sympy.Basic, ...]:
    """The declarations that `variables`, which has one symbol for each name, does not carry itself."""
    found: list[sympy.Basic] = []
    for formula in formulas:
        _refuse_captures(formula)
        for index in formula.atoms(sympy.Idx) & formula.free_symbols:
            if index.name in variables and index.lower is not None:
                found += [
                    sympy.Le(*pair, evaluate=False) for pair in ((index.lower, index), (index, index.upper))
                ]
        entries = formula.atoms(sympy.Indexed)
        symbols = {x for x in formula.free_symbols if isinstance(x, sympy.Symbol) and x.name in variables}
        for x in sorted(symbols, key=sympy.default_sort_key):
            _refuse_unusable(x)
            chosen = variables[x.name]
            if x == chosen or (isinstance(chosen, sympy.IndexedBase) and x == chosen.label):
                continue
            if isinstance(x, sympy.Dummy) or isinstance(chosen, sympy.Dummy):
                raise InputError(f"two different sympy symbols are both named {x.name}; rename one")
            entry = next((entry for entry in entries if entry.base.label == x), None)
            if entry is not None:
                x = entry.base[sympy.symbols(f"_i:{entry.rank}")]
            elif isinstance(chosen, sympy.IndexedBase):
                raise InputError(f"{x.name} is used both as one number and as a sequence")
            found += domain_of(x, bool(x.is_integer))
    return tuple(dict.fromkeys(found))


def _refuse_unusable(symbol: sympy.Symbol) -> None:
    """A value is real and finite, and can be held to a sign and to being an integer; to no more."""
    declared = known_of(symbol)
    if not any(declared.get(kind) is False for kind in ("real", "extended_real", "finite", "commutative")):
        twin = sympy.Dummy(**declared | {"real": True})
        usable = {kind: True for kind in (*SIGNS, "integer", "rational") if getattr(twin, f"is_{kind}")}
        if known_of(twin).items() <= known_of(sympy.Dummy(real=True, **usable)).items():
            return
    raise InputError(
        f"{symbol} is real, and may be an integer and have a sign; state the rest as a condition"
    )


def _refuse_captures(formula: sympy.Basic) -> None:
    for total in formula.atoms(sympy.Sum, sympy.Product):
        if any(len(limits) != 3 for limits in total.limits):
            raise InputError(f"{total} needs both limits of each range")
        for index in total.variables:
            others = total.function.free_symbols - {index, getattr(index, "label", index)}
            if any(getattr(x, "name", None) == index.name for x in others):
                raise InputError(f"two different sympy symbols in {total} are both named {index.name}")


def forward_ranges(formulas: Sequence[sympy.Basic]) -> tuple[sympy.Basic, ...]:
    """That no range ends over one below its start. There sympy negates the reversed sum, and we have 0."""
    shortfalls = [shortfall for formula in formulas for shortfall in _shortfalls(formula)]
    return tuple(dict.fromkeys(sympy.Le(shortfall, 0, evaluate=False) for shortfall in shortfalls))


def with_empty_ranges(expression: sympy.Expr) -> sympy.Expr:
    """What text means, as sympy will read it: a range that may be reversed ends just below its start."""

    def clamped(total: sympy.Sum | sympy.Product) -> sympy.Expr:
        limits = [
            (index, first, last if _is_forward(first, last) else sympy.Max(last, first - 1))
            for index, first, last in total.limits
        ]
        return total.func(total.function, *limits)

    return expression.replace(lambda node: isinstance(node, sympy.Sum | sympy.Product), clamped)


def _is_forward(first: sympy.Expr, last: sympy.Expr) -> bool:
    return last is sympy.oo or bool((first - 1 - last).is_nonpositive)


def _shortfalls(node: sympy.Basic) -> Iterator[sympy.Expr]:
    """Each is positive where some range that is evaluated is reversed."""
    if isinstance(node, sympy.Piecewise):
        for number, (branch, _) in enumerate(node.args):
            for shortfall in _shortfalls(branch):
                cases = [(shortfall if n == number else 0, case.cond) for n, case in enumerate(node.args)]
                yield sympy.Piecewise(*cases, evaluate=False)
    elif isinstance(node, sympy.Sum | sympy.Product):
        term, index, first, last = outermost_range(node)
        if not _is_forward(first, last):
            yield first - 1 - last
        for shortfall in _shortfalls(term):
            yield sympy.Sum(sympy.Max(0, shortfall, evaluate=False), (index, first, last))
    else:
        for argument in node.args:
            yield from _shortfalls(argument)
