"""Output codes beside the bound that is true for their decoder."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from boundkit import bounds
from boundkit.arrays import Booleans, Floats, Integers, Matrix
from boundkit.bounds.output_codes import nearest_rows
from boundkit.empirical.audits.decoded_codes import Coding
from boundkit.empirical.audits.report import CodeFacts, SchemeAudit, Violation, WorstCase
from boundkit.empirical.audits.setting import Rates, Setting, raised, rounded
from boundkit.empirical.tournaments import class_sums, exact_rates
from boundkit.errors import InputError
from boundkit.learn.labels import named
from boundkit.reductions.codes import Zeros, row_distances
from boundkit.rounding import Rounding

# Sums of losses are raised by this share, so that their rounding cannot break a tight bound.
SUM_ROUNDING = 1e-9
# A code's worst case takes a linear program for each class.
MOST_CLASSES_TO_SEARCH = 200


@dataclass(frozen=True)
class CodeSample:
    """Counts, class by class, of what a code's columns and decoders did on the held-out rows."""

    name: str
    title: str
    coding: Coding
    wrong_bits: Integers  # classes × columns
    losses: Floats  # classes × columns, summed over the rows
    margins: Floats  # likewise
    mistakes: Integers  # of the decoder in use
    hamming_mistakes: Integers
    predicted: Integers  # for each row, by the decoder in use

    @classmethod
    def collect(
        cls,
        parts: Iterable[tuple[Floats, Integers]],
        truth: Integers,
        coding: Coding,
        design: str | None = None,
        name: str | None = None,
    ) -> CodeSample:
        """From the scores and predictions of consecutive blocks of rows.

        `design` is the kind of code, for its title, and `name` its entry in the report.
        """
        code, k, hamming = coding.code, len(coding.code), Coding.of(coding.code, "hamming")
        wrong_bits, (losses, margins) = np.zeros(code.shape, dtype=np.int64), np.zeros((2, *code.shape))
        mistakes, decoded, start = np.zeros((2, k), dtype=np.int64), np.empty_like(truth), 0
        for scores, predicted in parts:
            true = truth[start : start + len(scores)]
            decoded[start : start + len(scores)] = predicted
            start += len(scores)
            words = code[true]
            wrong_bits += class_sums(np.where(scores > 0, words < 0, words > 0), true, k)
            if coding.loss:
                losses += class_sums(coding.loss(words * scores) * (words != 0), true, k)
                margins += class_sums(words * scores, true, k)
            by_hamming = predicted if coding.by_theorems else hamming.decode(scores)
            mistakes += [np.bincount(true[chosen != true], minlength=k) for chosen in (predicted, by_hamming)]
        title = f"{design.replace('_', '-')} ECOC" if design else "ECOC"
        counts = wrong_bits, losses, margins, mistakes[0], mistakes[1]
        return cls(name or ("ecoc" if code.all() else "ternary_ecoc"), title, coding, *counts, decoded)

    def mean_losses(self, class_rows: Integers) -> Floats:
        """classes × columns, in units of the loss at margin 0, and rounded up."""
        if self.coding.loss is None:
            raise InputError(
                f"the bound for loss-based decoding does not cover {self.coding.decoding} decoding"
            )
        losses, margins = self.losses / class_rows[:, None], self.margins / class_rows[:, None]
        if self.coding.scale_free:
            # The bound holds with the scores times any c > 0, so each class takes the c that makes it least.
            squares = losses - 1 + 2 * margins
            linear, quadratic = margins.sum(axis=1, keepdims=True), squares.sum(axis=1, keepdims=True)
            c = np.divide(
                linear, quadratic, out=np.ones_like(linear), where=np.minimum(linear, quadratic) > 1e-3
            )
            losses = np.maximum(1 - 2 * c * margins + c**2 * squares, 0)
        return losses / self.coding.loss(np.zeros(1)) * (1 + SUM_ROUNDING)

    @property
    def entries(self) -> int:
        """In a report: the decoder in use, and Hamming decoding if that is another."""
        return 1 if self.coding.by_theorems else 2


class _Covered(NamedTuple):
    """What a theorem gives for one decoder: each class's bound, or the trivial 1 and a note on why."""

    theorem: str | None
    bounds: Rates
    upper: list[float] | None = None
    sharp: list[float] | None = None
    note: str | None = None


class CodeAudit:
    def __init__(self, sample: CodeSample, setting: Setting) -> None:
        self.sample, self.setting, self.coding = sample, setting, sample.coding
        self.errors_upper = setting.limits.binary(sample.wrong_bits) * (self.coding.code != 0)
        self.shared = (np.bincount(self.coding.word_of) > 1)[self.coding.word_of]

    @cached_property
    def errors(self) -> list[list[Fraction]]:
        return exact_rates(self.sample.wrong_bits, self.setting.class_rows)

    def schemes(self) -> list[SchemeAudit]:
        """The decoder in use comes first."""
        name, kind = self.sample.name, self.coding.decoder.decoding
        hamming = self._audit(name, "Hamming", self.sample.hamming_mistakes, self._by_theorems(), "ignore")
        if self.coding.by_theorems:
            return [hamming]
        in_use = self.coding.decoding, self.sample.mistakes
        if kind == "hamming":
            return [self._audit(f"{name}_half", *in_use, self._by_halves(), "half"), hamming]
        return [self._audit(f"{name}_{kind}", *in_use, self._by_losses(), None), hamming]

    def _by_theorems(self) -> _Covered:
        if self._too_close():
            return self._too_close_to_bound()
        binary = self.coding.code.all()
        name, bound = ("Theorem 5", bounds.ecoc) if binary else ("Theorem 6", bounds.ternary_ecoc)
        totals = self.setting.rates(self.sample.wrong_bits.sum(axis=1))
        own, nearest = (
            [totals[i] for i in self.coding.owners],
            nearest_rows(row_distances(self.coding.decoder.code)),
        )
        plain, sharp = (self._spread(bound.of_totals(own, nearest, sharp=form)) for form in (False, True))
        upper = raised(self._per_class(bound.per_class, self.errors_upper))
        return _Covered(name, plain, upper, rounded(sharp), self._sharing())

    def _by_halves(self) -> _Covered:
        ties = bounds.bits_to_tie(self.coding.code) + np.eye(len(self.errors), dtype=int)
        if not ties.all():
            exposed = self._named(np.any(ties == 0, axis=1))
            return self._uncovered(
                f"when a zero costs a half, {exposed} can be misread with no column wrong."
            )
        plain, upper = (
            self._per_class(bounds.klautau.per_class, x) for x in (self.errors, self.errors_upper)
        )
        return _Covered("half-zeros", plain, raised(upper), note=self._sharing())

    def _by_losses(self) -> _Covered:
        if self.coding.loss is None:
            return self._uncovered(
                "no theorem covers this decoder with this code; Hamming decoding is shown too."
            )
        if self._too_close():
            return self._too_close_to_bound()
        means = self.sample.mean_losses(self.setting.class_rows)
        bound = partial(bounds.loss_decoding.per_class, loss_at_zero=1.0)
        return _Covered("loss-decoding", self._per_class(bound, means), note=self._sharing())

    def _per_class(
        self, bound: Callable[[Integers, Matrix], Rates], table: Floats | list[list[Fraction]]
    ) -> Rates:
        owners = self.coding.owners
        own = table[owners] if isinstance(table, np.ndarray) else [table[owner] for owner in owners]
        return self._spread(bound(self.coding.decoder.code, own))

    def _spread(self, values: Rates) -> Rates:
        """From the distinct codewords to the classes. One that shares its codeword gets 1."""
        return [
            1 if shared else values[word]
            for word, shared in zip(self.coding.word_of, self.shared, strict=True)
        ]

    def _too_close(self) -> bool:
        """Whether the distinct codewords give no bound."""
        return bool(self.shared.all() or not self.coding.distances[~self.shared].all())

    def _too_close_to_bound(self) -> _Covered:
        close = self._named(self.coding.distances == 0)
        return self._uncovered(
            f"no bound applies, as the codewords of {close} are at distance 0 from another."
        )

    def _uncovered(self, why: str) -> _Covered:
        return _Covered(None, [1] * len(self.shared), note=why)

    def _sharing(self) -> str | None:
        if not self.shared.any():
            return None
        return f"{self._named(self.shared)} share codewords, so their only bound is 100%."

    def _named(self, marked: Booleans) -> str:
        return named([self.setting.classes[place] for place in np.flatnonzero(marked)])

    def _worst_case(self, errors: Rates, covered: _Covered, zeros: Zeros) -> WorstCase | None:
        """With no search it is still a range: the held-out rows reach their errors, and the bound holds."""
        if self.setting.exact_worst_cases or len(errors) <= MOST_CLASSES_TO_SEARCH:
            return self.setting.worst_case(self.coding.code, self.errors, zeros=zeros)
        lower = rounded(errors, Rounding.DOWN)
        upper = [min(bound, 1.0) for bound in covered.sharp or rounded(covered.bounds)]
        return WorstCase(lower, upper, lower == upper)

    def _audit(
        self, name: str, decoding: str, mistakes: Integers, covered: _Covered, zeros: Zeros | None
    ) -> SchemeAudit:
        """`zeros` says how they count if the decoding is Hamming's, whose worst case can be found."""
        errors = self.setting.rates(mistakes)
        evidence = [
            Violation(label, float(error), rounded([bound])[0], None, False, [])
            for label, error, bound in zip(self.setting.classes, errors, covered.bounds, strict=True)
            if error > bound
        ]
        facts = CodeFacts(
            matrix=self.coding.code.tolist(),
            decoding=decoding,
            distance=int(self.coding.distances.min()),
            column_errors=(self.sample.wrong_bits / self.setting.class_rows[:, None]).tolist(),
            column_errors_upper=self.errors_upper.tolist(),
            sharp_class_bounds=covered.sharp,
        )
        title = f"{self.sample.title}, {decoding}"
        worst_case = self._worst_case(errors, covered, zeros) if zeros and not self.shared.any() else None
        return replace(
            self.setting.scheme_audit(name, title, errors, mistakes, covered.bounds),
            theorem=covered.theorem,
            class_bounds_upper=covered.upper,
            worst_case=worst_case,
            violations=[violation.label for violation in evidence],
            evidence=evidence,
            code=facts,
            note=covered.note,
        )
