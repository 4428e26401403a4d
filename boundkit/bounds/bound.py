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

    Call it with a keyword for each variable, as in `evaluate`. Its values, its LaTeX and the answers of its
    methods all come from the one formula. A function is defined where it is in claims: `binomial(n, k)`,
    `factorial(n)` and `harmonic(n)` need integers, with n ≥ 0.

    In sympy, a sign or wholeness declared of a symbol or an `IndexedBase` is a side condition, as is an
    `Idx`'s range. Other declarations, such as `prime=True`, are refused, and so are two `Dummy`s of one name.
    A `Sum` or `Product` whose range is reversed at the given values is refused too; in text it is empty.

    Each parameter is kept as an attribute of the same name.

    Parameters
    ----------
    name
        What messages call it.
    definition
        The formula, as claim text or sympy. `gamma[i]` makes `gamma` a sequence, numbered from 1.
    conditions
        The side conditions, which are enforced on every value. One with a free index, such as
        `gamma[i] > 0`, holds of every entry.
    integers
        The variables that must be whole numbers, as in `"m, d"`.
    where
        The abbreviations in the formula, each with what it stands for.
    defaults
        Values for the variables that a caller may leave out.
    aliases
        Longer keywords for variables, as in `{"margin": "gamma"}`.
    title
        Its name in print. The default is `name`.
    quantity
        What is bounded, in words.
    legend
        What each variable means.
    assumptions
        What it assumes beyond its side conditions, in words.
    source
        Where it comes from.
    cited
        Whether some of the source's statement is taken on trust.
    proved_in
        The id of the result that proves it, for `verify`.
    proved_for
        The scope of that proof, if it is narrower than the source's.
    side
        Whether it is an `"upper"` limit, a `"lower"` limit or the `"exact"` value. Floats are rounded up,
        down or to the nearest.

    Examples
    --------
    >>> import boundkit as bk
    >>> mine = bk.Bound("mine", "sqrt(log(1/delta)/(2*m))", conditions="0 < delta < 1", integers="m")
    >>> round(mine(m=1000, delta=0.05), 4)
    0.0387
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
        """The direction in which its floats are rounded."""
        return _ROUNDINGS[self.side]

    @property
    def expression(self) -> sympy.Expr:
        """The definition with its abbreviations written out."""
        return self.written_out(self.definition)

    def written_out(self, formula: sympy.Basic) -> sympy.Basic:
        """A formula with this bound's abbreviations written out."""
        for short, long in self.where.items():
            formula = formula.xreplace({x: long for x in formula.free_symbols if str(x) == str(short)})
        return formula

    @property
    def variables(self) -> dict[str, sympy.Symbol | sympy.IndexedBase]:
        """Its variables by name: a `Symbol` for a number, and an `IndexedBase` for a sequence."""
        return variables_in(self.expression, [self.written_out(condition) for condition in self.conditions])

    @property
    def keywords(self) -> set[str]:
        """The names under which it takes values: its variables and their aliases."""
        return {*self.variables, *self.aliases}

    def prepared(self, values: Mapping[str, Given]) -> tuple[Bound, dict[str, Given]]:
        """The formula that a caller's keywords ask for, and the values of its variables."""
        return self, dict(values)

    def replace(self, **changes: object) -> Self:
        """Return a copy with other attributes.

        A copy with another formula or other conditions has no `proved_in`.

        Parameters
        ----------
        **changes
            The new attributes, such as `definition` or `title`.

        Examples
        --------
        >>> import boundkit as bk
        >>> bk.Bound("mine", "1/m").replace(definition="2/m")(m=8)
        Fraction(1, 4)
        """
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
        """Return the bound's value, which is not capped at 1. Calling the bound does the same.

        Parameters
        ----------
        **values
            A value for each variable, under its name or its alias. A float stands for the decimal that it
            prints as. Arrays are broadcast to a grid, and pandas objects are matched to the first by name.
            A length such as K in `Sum(gamma[i], (i, 1, K))` may be left out.

        Returns
        -------
        Given
            An exact number from ints, `Fraction`s and sympy numbers; it may hold logarithms and roots. An
            expression from symbols. Floats if there is a float or a numpy array of integers anywhere, and
            these are never on the wrong side of the value.

        Raises
        ------
        SideConditionError
            If the bound does not apply to these values.

        Examples
        --------
        >>> import numpy as np
        >>> import boundkit as bk
        >>> mine = bk.Bound("mine", "d/m")
        >>> mine(d=1, m=3), mine(d=1.0, m=3)
        (Fraction(1, 3), 0.33333333333333337)
        >>> mine(d=1, m=np.array([10, 100]))
        array([0.1 , 0.01])
        """
        return Point(*self.prepared(values)).value()

    __call__ = evaluate

    def substitute(self, /, each: Iterable[str] = (), **replacements: Bound | str | Given) -> Bound:
        """Return a new bound with numbers, formulas or other bounds in place of some variables.

        Side conditions and assumptions are carried over, and variables of the same name are one variable.
        A bound put in for the `epsilon` of a pairwise or code bound must hold for all of a class's
        classifiers at once, so its `delta` is divided among them: the result holds for one class with
        probability 1 − δ. No other substitution changes `delta`.

        Parameters
        ----------
        each
            What replaces a sequence replaces every entry. Its variables that are named here differ from
            entry to entry, or from classifier to classifier; a pairwise scheme then gets their sum.
        **replacements
            A number, a formula or a bound for each variable to replace. Numbers go in last, and so also
            into the formulas.

        Examples
        --------
        >>> import boundkit as bk
        >>> chain = bk.bounds.ddag.substitute(epsilon=bk.bounds.perceptron, each="margin")
        >>> round(chain(m=10**9, R=1, margin=[0.5, 0.25], delta=0.05), 4)
        0.0174
        """
        return substitute(*self.prepared(replacements), as_names(each))

    def enclose(self, /, digits: int = 30, **values: Given) -> Enclosure:
        """Return two rationals between which the value certainly lies.

        Parameters
        ----------
        digits
            To how many digits the two should agree, up to 100,000. If they do not, `tight` is false.
        **values
            One value for each variable, as in `evaluate`.

        Examples
        --------
        >>> import boundkit as bk
        >>> bk.bounds.hoeffding.enclose(8, empirical=0.1, m=1000, delta=0.05)
        [0.13870227, 0.13870228]
        """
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
        """Find the least integer at which the bound applies and is within a target.

        Whole ranges are decided in ball arithmetic, up to 10¹⁰⁰. The bound need not be monotone, so it may
        pass the target again later.

        Parameters
        ----------
        variable
            The variable to solve for, such as `"m"`.
        target
            What the bound must not exceed.
        strict
            Whether the bound must be below the target.
        start
            The first integer to try.
        timeout
            Seconds for ruling out smaller integers. After that the answer is not `certified`.
        **values
            One value for each other variable.

        Examples
        --------
        >>> import boundkit as bk
        >>> bk.bounds.hoeffding.least("m", 0.12, empirical=0.1, delta=0.05)
        m = 3745 is the least at which hoeffding is at most 0.12 (certified)
        """
        point = Point(*self.prepared(values), free=[str(variable)])
        return least(point, str(variable), target, strict, start, timeout)

    def growth(self, variable: Name, /, **values: Given) -> Growth:
        """Find the leading term as one variable tends to infinity.

        Parameters
        ----------
        variable
            The variable that grows.
        **values
            Values for any of the others. The rest stay as constants, which are taken to be positive unless
            a declaration or a side condition says otherwise.

        Raises
        ------
        InputError
            With the reason, if the leading term is not found. It is never guessed.

        Examples
        --------
        >>> import boundkit as bk
        >>> bk.Bound("mine", "(d*log(m) + 3)/m").growth("m")
        log(m)/m, times d, for positive d
        """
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
        """Find where this bound passes another as one variable runs over a range.

        A real variable's crossings are placed to about 11 digits or better. Two that lie closer than that
        are not told apart.

        Parameters
        ----------
        other
            A bound, a formula or a number.
        variable
            The variable that runs.
        between
            The range, as `(low, high)`. For an integer the default is 1 to 10¹⁸; a real variable needs one.
        timeout
            Seconds for the search. After that the rest is undecided, and the answer is not `certified`.
        **values
            One value for each other variable of either bound.

        Examples
        --------
        >>> import boundkit as bk
        >>> bk.Bound("mine", "10/m", integers="m").crossings("1/sqrt(m)", "m", between=(1, 1000))
        m from 1 to 99: 1/sqrt(m) is smaller
        m from 100 to 100: equal
        m from 101 to 1000: mine is smaller
        """
        other = other if isinstance(other, Bound) else Bound(str(other), other)
        return crossings(self, other, str(variable), values, between=between, timeout=timeout)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.name}: {self.definition}>"
