"""What `worst_case` returns."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from typing import overload

from boundkit.reductions import Law, Scheme
from boundkit.rounding import Rounding, in_figures, to_float
from boundkit.worstcase.code_checker import ColumnPrices, CountPrices, PairPrices
from boundkit.worstcase.output_laws import OutputLaw
from boundkit.worstcase.scheme_checker import Argument

Number = Fraction | float
Witness = Law | OutputLaw | None
Certificate = Argument | ColumnPrices | PairPrices | CountPrices | None


class InexactError(ArithmeticError):
    """An exact value was asked for where only a lower and an upper value are known.

    It is an `ArithmeticError`. Ask a `WorstCase`'s `exact` first, or read its `lower` and `upper`.

    Examples
    --------
    >>> import boundkit as bk
    >>> worst = bk.worst_case(bk.reductions.make_code("bch", 10), [0.01, 0.02, 0.05] * 5, work=0)
    >>> try:
    ...     worst.value
    ... except bk.worstcase.InexactError:
    ...     print(worst.lower < worst.upper)
    True
    """


@dataclass(frozen=True)
class ClassCase:
    """One class's worst case lies in [lower, upper]."""

    lower: Fraction
    upper: Fraction
    certificate: Certificate = None
    # Builds a law whose error is at least `lower`, and has the checker pass both it and the certificate.
    checked_witness: Callable[[], Witness] | None = None

    @cached_property
    def witness(self) -> Witness:
        return self.checked_witness() if self.checked_witness else None


class Witnesses(Sequence[Witness]):
    """One law for each class, built and checked when it is first asked for."""

    def __init__(self, cases: Sequence[ClassCase]) -> None:
        self._cases = cases

    def __len__(self) -> int:
        return len(self._cases)

    @overload
    def __getitem__(self, index: int) -> Witness: ...
    @overload
    def __getitem__(self, index: slice) -> list[Witness]: ...
    def __getitem__(self, index: int | slice) -> Witness | list[Witness]:
        if isinstance(index, slice):
            return [case.witness for case in self._cases[index]]
        return self._cases[index].witness

    def __repr__(self) -> str:
        return f"<{len(self)} witnesses, built on demand>"


@dataclass(frozen=True, repr=False)
class WorstCase:
    """The largest error that each class can have, as `worst_case` returns it.

    The lower and upper values are always there. `per_class` and `value` are there only where the two meet.
    The numbers are `Fraction`s, or floats if the errors were. Floats are rounded down for lower values and up
    for all others, so ask `exact` whether the two meet. A result can be pickled, with its witnesses still to
    be built.

    Attributes
    ----------
    title
        The scheme or the code, in words.
    cases
        Each class's exact lower and upper value and its certificate, which the properties read.
    floats
        Whether the numbers are given as floats.
    independent
        Whether independence was assumed.
    scheme
        The pairwise scheme to run a witness through; `None` for a code.

    Examples
    --------
    >>> import boundkit as bk
    >>> errors = [[0, 0.125, 0.25], [0.125, 0, 0.25], [0.25, 0.25, 0]]
    >>> worst = bk.worst_case("ddag", errors, independent=True)
    >>> worst.per_class, worst.worst_class
    ([0.375, 0.25, 0.5], 2)
    >>> worst.witnesses[2].error(worst.scheme)
    Fraction(1, 2)
    """

    title: str
    cases: tuple[ClassCase, ...]
    floats: bool = False
    independent: bool = False
    scheme: Scheme | None = None
    _independent_bits: Callable[[], WorstCase] | None = field(default=None, compare=False)

    @property
    def exact_per_class(self) -> list[bool]:
        """For each class, whether its lower and upper values meet."""
        return [case.lower == case.upper for case in self.cases]

    @property
    def exact(self) -> bool:
        """Whether every class's worst case is known exactly."""
        return all(self.exact_per_class)

    @property
    def lower_per_class(self) -> list[Number]:
        """For each class, an error that it can reach."""
        return [self._shown(case.lower, Rounding.DOWN) for case in self.cases]

    @property
    def upper_per_class(self) -> list[Number]:
        """For each class, an error that it cannot exceed."""
        return [self._shown(case.upper, Rounding.UP) for case in self.cases]

    @property
    def lower(self) -> Number:
        """The worst class's error can be this large."""
        return self._shown(self._overall[0], Rounding.DOWN)

    @property
    def upper(self) -> Number:
        """No class's error can be larger than this."""
        return self._shown(self._overall[1], Rounding.UP)

    @property
    def per_class(self) -> list[Number]:
        """Each class's exact worst case. Raises `InexactError` if one is not known."""
        for number, case in enumerate(self.cases):
            if case.lower != case.upper:
                raise InexactError(
                    f"the worst case of class {number} is only known to be {_span(case.lower, case.upper)}: "
                    "read .lower_per_class and .upper_per_class"
                )
        return self.upper_per_class

    @property
    def value(self) -> Number:
        """The exact worst case of the worst class. Raises `InexactError` if it is not known."""
        lower, upper = self._overall
        if lower != upper:
            raise InexactError(
                f"the worst case is only known to be {_span(lower, upper)}: read .lower and .upper"
            )
        return self.upper

    @property
    def worst_class(self) -> int:
        """The class whose witness reaches `lower`."""
        return max(range(len(self.cases)), key=lambda number: self.cases[number].lower)

    @property
    def witnesses(self) -> Witnesses:
        """For each class, a law with the given errors on which the class errs at least its lower value.

        Each is a `reductions.Law` for a scheme or an `OutputLaw` for a code, built and checked when it is
        first asked for. It is `None` for independent columns, and for joint rates that are too many.
        """
        return Witnesses(self.cases)

    @property
    def certificates(self) -> list[Certificate]:
        """For each class, why no law does worse than its upper value."""
        return [case.certificate for case in self.cases]

    @cached_property
    def independent_bits(self) -> WorstCase:
        """For a code: the error if its columns erred independently of one another."""
        if self._independent_bits is None:
            raise AttributeError("only the worst case of a code has independent_bits beside it")
        return self._independent_bits()

    def check(self) -> WorstCase:
        """Build every witness, and check it and its certificate. Raises `CheckError` on a fault."""
        list(self.witnesses)
        return self

    def to_dict(self) -> dict[str, object]:
        """Floats for JSON. `value`, and an entry of `per_class`, is None unless it is exact."""
        (lower, upper), shown = self._overall, replace(self, floats=True)
        each = zip(shown.upper_per_class, self.exact_per_class, strict=True)
        return {
            "exact": self.exact,
            "value": shown.upper if lower == upper else None,
            "lower": shown.lower,
            "upper": shown.upper,
            "per_class": [high if exact else None for high, exact in each],
            "lower_per_class": shown.lower_per_class,
            "upper_per_class": shown.upper_per_class,
        }

    @property
    def _overall(self) -> tuple[Fraction, Fraction]:
        return max(case.lower for case in self.cases), max(case.upper for case in self.cases)

    def _shown(self, limit: Fraction, rounding: Rounding) -> Number:
        return to_float(limit, rounding) if self.floats else limit

    def __repr__(self) -> str:
        return f"<WorstCase of {self.title}, {len(self.cases)} classes: {_span(*self._overall)}>"


def _span(lower: Fraction, upper: Fraction) -> str:
    high = in_figures(upper, 6, Rounding.UP)
    if lower != upper:
        return f"between {in_figures(lower, 6, Rounding.DOWN)} and {high}"
    return f"exactly {upper}" if upper.denominator < 10**6 else f"{high} (exact, shown rounded up)"
