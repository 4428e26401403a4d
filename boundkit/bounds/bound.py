"""A bound: one sympy definition, from which its values, enclosures and LaTeX all come."""

from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from typing import Any, Literal, Self, overload

import sympy

from boundkit.arguments import check_choice
from boundkit.bounds.implied import declared_conditions, forward_ranges
from boundkit.bounds.pickling import as_written
from boundkit.bounds.points import Point
from boundkit.bounds.user_formulas import (
    Conditions,
    Formula,
    Name,
    as_conditions,
    as_formula,
    as_names,
    variables_in,
)
from boundkit.errors import InputError
from boundkit.notation.numbers import Given, Number
from boundkit.notebooks import ShownAsLatex
from boundkit.rounding import Rounding
lazy from boundkit.bounds.calculus import (
    Crossings,
    Enclosure,
    Growth,
    Least,
    crossings,
    enclose,
    growth,
    least,
)
lazy from boundkit.bounds.stated import Value, failure_of
lazy from boundkit.bounds.substitution import substitute

Side = Literal["upper", "lower", "exact"]
_ROUNDINGS = {"upper": Rounding.UP, "lower": Rounding.DOWN, "exact": Rounding.NEAREST}


class Bound(ShownAsLatex):
    """A formula with its source, assumptions and side conditions.

    >>> mine = Bound("mine", "sqrt(log(1/delta)/(2*m))", conditions="0 < delta < 1", integers="m")
    >>> round(mine(m=1000, delta=0.05), 4)
    0.0387

    `definition` is the formula, as text or sympy, and `where` defines its abbreviations.
    `conditions` are enforced on every value, as are `integers` and the signs of sympy symbols; one with a
    free index, such as `gamma[i] > 0`, holds of every entry. `assumptions` are those in words.
    `quantity` says what is bounded, and `legend` what each variable means. `aliases` gives variables longer
    names for use as keywords. `cited` marks a bound taken from its source and not established here.
    `proved_in` is the id of the result that proves it, and `proved_for` the scope of that proof, if it is
    narrower than the source's.
    `side` says whether it is an upper or a lower limit, or the quantity's exact value; floats are rounded
    up, down or to the nearest.
    """

    proved_in = proved_for = ""  # for one that an earlier release pickled
    values: tuple[Value, ...] = ()  # the numbers that `substitute` has put in
    _failure: sympy.Expr | None = None  # as `substitute` has worked it out

    def __init__(
        self,
        name: str,
        definition: Formula,
        *,
        conditions: Conditions = (),
        integers: Name | Iterable[Name] = (),
        where: Mapping[Formula, Formula] | None = None,
        defaults: Mapping[str, Given] | None = None,
        aliases: Mapping[str, str] | None = None,
        title: str = "",
        quantity: str = "",
        legend: Mapping[str, str] | None = None,
        assumptions: Iterable[str] = (),
        source: str = "",
        cited: bool = False,
        proved_in: str = "",
        proved_for: str = "",
        side: Side = "upper",
    ) -> None:
        check_choice("side", side, _ROUNDINGS)
        self.name, self.title, self.quantity = name, title or name, quantity
        self.source, self.cited, self.side = source, cited, side
        self.proved_in, self.proved_for = proved_in, proved_for
        self.definition = as_formula(definition)
        self.where = {as_formula(short): as_formula(long) for short, long in (where or {}).items()}
        conditions = [conditions] if isinstance(conditions, str | sympy.Basic) else list(conditions)
        self.conditions = as_conditions(conditions)
        self.assumptions = (assumptions,) if isinstance(assumptions, str) else tuple(assumptions)
        self.defaults = dict(defaults or {})
        self.aliases = dict(aliases or {})
        self.legend = dict(legend or {})
        given = [definition, *(where or {}).values(), *conditions]
        self.ranges = self._ranges_of(given)
        self.declared = declared_conditions(self._formulas(), self.variables)
        self.integers = {
            *as_names(integers),
            *(name for name, x in self.variables.items() if x.is_Symbol and x.is_integer),
        }
        if strays := {*self.integers, *self.defaults, *self.aliases.values()} - set(self.variables):
            raise InputError(
                f"{min(strays)} is not a variable of {name}, which has {', '.join(self.variables)}"
            )

    def _formulas(self) -> list[sympy.Basic]:
        return [self.expression, *map(self.written_out, self.conditions)]

    def _ranges_of(self, given: Iterable[object]) -> tuple[sympy.Basic, ...]:
        """Text has no reversed ranges: there such a sum is empty."""
        return forward_ranges([self.written_out(x) for x in given if isinstance(x, sympy.Basic)])

    @property
    def implied(self) -> tuple[sympy.Basic, ...]:
        """The conditions that come with sympy's symbols and sums, which are enforced and not listed."""
        return *self.declared, *self.ranges

    @property
    def failure(self) -> sympy.Expr:
        """The chance that it does not hold: 0, its delta, or the sum over its parts; NaN if not known."""
        return failure_of(self) if self._failure is None else self._failure

    @property
    def rounding(self) -> Rounding:
        return _ROUNDINGS[self.side]

    @property
    def expression(self) -> sympy.Expr:
        """The definition with its abbreviations written out."""
        return self.written_out(self.definition)

    def written_out(self, formula: sympy.Basic) -> sympy.Basic:
        for short, long in self.where.items():
            formula = formula.xreplace({x: long for x in formula.free_symbols if str(x) == str(short)})
        return formula

    @property
    def variables(self) -> dict[str, sympy.Symbol | sympy.IndexedBase]:
        """By name: a Symbol for a number, an IndexedBase for a sequence."""
        return variables_in(self.expression, [self.written_out(condition) for condition in self.conditions])

    @property
    def keywords(self) -> set[str]:
        return {*self.variables, *self.aliases}

    def prepared(self, values: Mapping[str, Given]) -> tuple[Bound, dict[str, Given]]:
        """The formula that a caller's keywords ask for, and the values of its variables."""
        return self, dict(values)

    def replace(self, **changes: object) -> Self:
        """A copy with other attributes, such as another `definition`."""
        if strays := changes.keys() - vars(self).keys():
            raise InputError(f"{min(strays)} is not one of a bound's attributes: {', '.join(vars(self))}")
        changed = object.__new__(type(self))
        vars(changed).update(vars(self) | changes)
        check_choice("side", changed.side, _ROUNDINGS)
        changed.definition = as_formula(changed.definition)
        changed.conditions = as_conditions(changed.conditions)
        if "definition" in changes and "ranges" not in changes:
            changed.ranges = changed._ranges_of([changes["definition"]])
        if "definition" in changes:
            changed.values, changed._failure = (), None
        if changes.keys() & {"definition", "where", "conditions"} and "proved_in" not in changes:
            changed.proved_in = changed.proved_for = ""
        if changes.keys() & {"definition", "conditions"}:
            changed.declared = declared_conditions(changed._formulas(), changed.variables)
        return changed

    def __copy__(self) -> Self:
        return self.replace()

    def __getstate__(self) -> object:
        return as_written(vars(self))

    @overload
    def evaluate(self, /, **values: float | Fraction) -> Number: ...
    @overload
    def evaluate(self, /, **values: Given) -> Any: ...  # a number, or the container that the values came in
    def evaluate(self, /, **values: Given) -> Given:
        """The definition's value: exact from exact numbers, an expression from symbols, and else floats.

        Arrays are broadcast to a grid. A length such as K in `Sum(gamma[i], (i, 1, K))` may be left out.
        """
        return Point(*self.prepared(values)).value()

    __call__ = evaluate

    def substitute(self, /, each: Iterable[str] = (), **replacements: Bound | str | Given) -> Bound:
        """A new bound with numbers, formulas or other bounds in place of some variables.

        What replaces a sequence replaces every entry; its variables in `each` then differ from entry to
        entry. Numbers go in last, so also into the formulas. Side conditions and assumptions are kept.
        """
        return substitute(*self.prepared(replacements), as_names(each))

    def enclose(self, /, digits: int = 30, **values: Given) -> Enclosure:
        """Two rationals between which the value certainly lies. A float is the decimal that it prints as."""
        return enclose(Point(*self.prepared(values)), digits)

    def least(
        self,
        variable: Name,
        /,
        target: Number,
        *,
        strict: bool = False,
        start: int = 1,
        timeout: float = 10,
        **values: Given,
    ) -> Least:
        """The least integer from `start` where it applies and is at most `target`; below, if `strict`."""
        point = Point(*self.prepared(values), free=[str(variable)])
        return least(point, str(variable), target, strict, start, timeout)

    def growth(self, variable: Name, /, **values: Given) -> Growth:
        """The leading term as `variable` tends to infinity. Variables with no value stay as constants."""
        bound, values = self.prepared(values)
        return growth(bound, str(variable), values)

    def crossings(
        self,
        other: Bound | Formula,
        variable: Name,
        /,
        *,
        between: Sequence[Number] | None = None,
        timeout: float = 10,
        **values: Given,
    ) -> Crossings:
        """Where it passes `other`, a bound, formula or number, as `variable` runs over `between`.

        For an integer the default range is 1 to 10**18.
        """
        other = other if isinstance(other, Bound) else Bound(str(other), other)
        return crossings(self, other, str(variable), values, between=between, timeout=timeout)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.name}: {self.definition}>"
