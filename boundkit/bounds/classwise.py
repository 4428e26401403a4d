"""What the bounds with one value for each class share."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from fractions import Fraction
from typing import Any

import numpy as np
import sympy
lazy import pandas

from boundkit.arrays import Array
from boundkit.bounds.bound import Bound
from boundkit.bounds.evaluation import exactly, on_grid
from boundkit.bounds.inputs import as_priors, class_names
from boundkit.bounds.points import has_symbol, in_callers_terms
from boundkit.bounds.user_formulas import Formula
from boundkit.errors import InputError
from boundkit.notation import symbols
from boundkit.notation.numbers import (
    Given,
    Number,
    Table,
    as_fractions,
    as_numbers,
    holds_sympy,
    is_pandas,
    is_rational,
)
from boundkit.progress import track
from boundkit.rounding import Rounding, to_float
lazy from boundkit.bounds.substitution import substitute

type PerClass = Any  # a list, an array or a Series, of the kind of number that the caller gave

_MOST_QUIET_CLASSES = 200  # starting a progress bar would cost more than a small table does


class ClasswiseBound(Bound):
    """Its definition bounds the error on class i; `uniform`, the worst class's if all errors are epsilon.

    The methods that take keywords, such as `least` and `growth`, work on the uniform form unless given `i`.
    """

    per_class: Callable[..., PerClass]

    def __init__(self, name: str, definition: Formula, *, uniform: sympy.Expr = None, **details: Any) -> None:
        super().__init__(name, definition, **details)
        self.uniform = uniform

    def __call__(self, /, *inputs: object, **options: object) -> Number:
        """The bound for the worst class, and so for any mix of classes. It takes what `per_class` takes."""
        values = np.asarray(self.per_class(*inputs, **options)).tolist()
        if all(is_rational(value) or isinstance(value, float | sympy.Number) for value in values):
            return max(values)
        return sympy.S(exactly(sympy.Max(*values, evaluate=False)))

    def prepared(self, values: Mapping[str, Given]) -> tuple[Bound, dict[str, Given]]:
        own = {key: value for key, value in values.items() if key != "independent"}
        bound = self.given(values.get("independent"))
        if "i" not in own:
            return bound._uniform_bound(), own
        for size in own.keys() & {"k", "l"}:
            shape = np.asarray(own.get("epsilon", own.get("L", ()))).shape
            if len(shape) == 2 and np.any(own[size] != shape[1]):
                raise InputError(f"{size} is {own[size]}, but the errors have {shape[1]} columns")
        entry = symbols.errors[symbols.j, symbols.s]
        limits = [entry >= 0, entry <= 1] if "epsilon" in bound.variables else []
        limits += _ranks_opponents() if "r" in bound.variables else []
        return bound.replace(conditions=dict.fromkeys([*bound.conditions, *limits])), own

    def given(self, independent: object) -> ClasswiseBound:
        """The bound that holds under what the caller says of independence."""
        return self

    def _uniform_bound(self) -> Bound:
        limits = {"epsilon": symbols.epsilon <= 1, "Delta": symbols.Delta <= symbols.l}
        return Bound(
            self.name,
            self.uniform,
            conditions=[*self.conditions, *(limits[name] for name in limits if name in self.variables)],
            title=self.title,
            quantity=self.quantity,
            legend=self.legend | {"epsilon": "an error, or mean loss, that no binary classifier exceeds"},
            assumptions=self.assumptions,
            source=self.source,
            cited=self.cited,
            side=self.side,
        )

    def substitute(self, /, each: Iterable[str] = (), **replacements: Bound | str | Given) -> Bound:
        """As for any bound. One put in for `epsilon` must hold for all of a class's classifiers at once, so
        its `delta` is shared out among them. With `each` they differ, and a pairwise scheme gets their sum.
        """
        bound, replacements = self.prepared(replacements | ({"independent": False} if each else {}))
        if not (each or isinstance(replacements.get("epsilon"), Bound)):
            return substitute(bound, replacements, ())
        if "epsilon" not in replacements:
            raise InputError("each names variables of what is put in for epsilon, but nothing is")
        inner, formula = replacements.pop("epsilon"), bound.expression
        count = symbols.k - 1 if "k" in bound.variables else symbols.l
        conditions = [c for c in bound.conditions if not c.has(symbols.epsilon)]  # the inner bound may pass 1
        if isinstance(inner, Bound) and (delta := inner.variables.get("delta")):
            inner = inner.substitute(delta=delta / count)
            conditions.append(delta < 1)
        if each:
            mean = sympy.Sum(symbols.errors[symbols.j], (symbols.j, 1, count)) / count
            formula = formula.subs(symbols.epsilon, mean)
        composed = bound.replace(definition=formula, conditions=conditions).substitute(each, epsilon=inner)
        if isinstance(inner, Bound):
            composed._failure = count * inner.failure
        return composed.substitute((), **replacements) if replacements else composed

    def for_classes(self, classes: int, **given: Number | Array) -> Array:
        """The definition at i = 1, ..., classes, from checked values."""
        values = {name: given[name] for name in given.keys() & self.variables.keys()}
        in_floats = any(np.asarray(value).dtype == float for value in values.values())
        if in_floats and not any(map(has_symbol, values.values())):
            return on_grid(self.expression, values | {"i": np.arange(1, classes + 1)}, self.rounding)
        values |= {
            name: x.astype(object, copy=False) for name, x in values.items() if isinstance(x, np.ndarray)
        }
        expression, numbers = self.expression, range(1, classes + 1)
        shown = track(numbers, self.title, classes) if classes > _MOST_QUIET_CLASSES else numbers
        return np.array([exactly(expression, values | {"i": i}) for i in shown], dtype=object)


def _ranks_opponents() -> list[sympy.Basic]:
    """That row i of r lists class i's opponents once each, largest error first."""
    i, k, t, r, errors = symbols.i, symbols.k, symbols.t, symbols.r, symbols.errors
    rise = sympy.Max(0, errors[i, r[i, t + 1]] - errors[i, r[i, t]], evaluate=False)
    # k powers of two add up to this only if they are 2, 4, ..., 2**k.
    once_each = sympy.Eq(2**i + sympy.Sum(2 ** r[i, t], (t, 1, k - 1)), 2 ** (k + 1) - 2, evaluate=False)
    return [once_each, sympy.Le(sympy.Sum(rise, (t, 1, k - 2)), 0, evaluate=False)]


def like(given: Table, per_class: Array, names: list[Hashable] | None = None) -> Table:
    """One value for each class, in the kind of container and of number that the caller gave."""
    if per_class.dtype == object:
        sympy_given = holds_sympy(given)
        per_class = np.array([in_callers_terms(value, sympy_given) for value in per_class], dtype=object)
    names = names or class_names(given)
    if names is not None:
        return pandas.Series(per_class, index=names)
    return per_class if isinstance(given, np.ndarray) or is_pandas(given) else per_class.tolist()


def averaged(per_class: Table, priors: Table) -> Number:
    names = list(per_class.index) if is_pandas(per_class) else None
    shares, bounds = as_priors(priors, len(per_class), names), as_numbers(per_class, "the bounds")
    total = sum((as_fractions(shares) * as_fractions(bounds)).tolist()) / sum(as_fractions(shares).tolist())
    if is_rational(total) and float in (shares.dtype, bounds.dtype):
        return to_float(Fraction(total), Rounding.UP)
    if has_symbol(shares) or has_symbol(bounds):  # a float beside a symbol stays one
        total = sum((shares / shares.sum() * bounds).tolist())
    return in_callers_terms(total, holds_sympy(per_class))
