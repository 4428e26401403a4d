"""From the columns of a table to numbers that a learner can take."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import batched, groupby
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from boundkit.arguments import is_blank, is_missing
from boundkit.arrays import Floats, Integers, first_place
from boundkit.formats.tables.columns import Column
from boundkit.formats.tables.contents import Contents
from boundkit.formats.tables.layout import block_width
from boundkit.formats.tables.numerals import float_number, is_numeral

MOST_CATEGORIES = 1_000
MOST_FEATURES = 100_000
LARGEST_VALUE = 1e30  # trees work in float32, and scaling squares a value
_MOST_DENSE_CELLS = 10_000_000
_FEW_CATEGORIES = 10
# All but NA are missing among words too, so a column of these alone never holds categories.
_USUAL_GAPS = ("", "?", "NA", "N/A", "NaN", "nan")
IDENTIFIER = re.compile(
    r"(?i:(.*[ _.-])?(id|index|idx|row|no|nr|num|number)\.?|#|unnamed: ?\d+)|.*[a-z]I[dD]"
)

type Features = Floats | sparse.csr_array


class Encoded(NamedTuple):
    values: Floats  # a number for each row, NaN if it is missing; or the place of its category
    categories: int = 0  # 0 for numbers; the missing cells of a column are one category
    missing: int = 0

    @property
    def width(self) -> int:
        """Two categories need one indicator; more need one each."""
        return self.categories if self.categories > 2 else 1

    def lacks(self, row: int) -> bool:
        return bool(
            self.missing and (self.values[row] == 0 if self.categories else np.isnan(self.values[row]))
        )


def encode(columns: Sequence[Column], decimal_mark: str) -> Iterator[Encoded]:
    """Neighbouring columns of plain numbers are converted together, and any others one by one."""
    for _, run in groupby(columns, key=_kind):
        alike = list(run)
        for block in batched(alike, block_width(len(alike[0].values)), strict=False):
            if (numbers := _plain_block(block, decimal_mark)) is None:
                yield from (_encode_one(column, decimal_mark) for column in block)
            else:
                gaps = np.isnan(numbers).sum(axis=1).tolist()
                yield from (Encoded(row, missing=count) for row, count in zip(numbers, gaps, strict=True))


def _kind(column: Column) -> pa.DataType | Column:
    """A column that starts with a word is a kind of its own, so that it spoils no block."""
    values = column.values
    first = (values[0].as_py() or "") if pa.types.is_string(values.type) else ""
    return column if first[:1].isalpha() and first not in _USUAL_GAPS else values.type


def _plain_block(block: Sequence[Column], mark: str) -> Floats | None:
    """Columns × rows, or None if some column needs a closer look."""
    if len(block) == 1:
        return None
    try:
        cells = pa.concat_arrays([column.values for column in block])
        if pa.types.is_string(cells.type):
            cells = pc.if_else(pc.is_in(cells, pa.array(_USUAL_GAPS)), None, cells)
            if mark != ".":  # a point then groups thousands, and must fail the cast
                cells = pc.replace_substring(pc.replace_substring(cells, ".", "?"), mark, ".")
        numbers: Floats = cells.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)
    except pa.ArrowException:
        return None
    gaps = np.isnan(numbers := numbers.reshape(len(block), -1))
    only_usual_gaps = not pa.types.is_string(cells.type) or gaps.sum() == cells.null_count
    return numbers if only_usual_gaps and not (np.abs(numbers) > LARGEST_VALUE).any() else None


def _encode_one(column: Column, decimal_mark: str) -> Encoded:
    numbers = read_numbers(column, decimal_mark)
    if numbers is None:
        return _categories(column)
    if place := first_place(np.abs(numbers) > LARGEST_VALUE):
        raise column.fault_at(place[0], f"is {numbers[place]}; features must lie within ±{LARGEST_VALUE:g}")
    return Encoded(numbers, missing=int(np.isnan(numbers).sum()))


def read_numbers(column: Column, mark: str) -> Floats | None:
    """The column's numbers, or None if it holds categories."""
    if mark == ".":
        with suppress(pa.ArrowInvalid, pa.ArrowNotImplementedError):
            plain: Floats = column.values.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)
            return plain
    spelled, code = column.spellings
    texts = pc.utf8_trim_whitespace(spelled)
    # Arrow converts the plain numbers, which leaves few cells for the full grammar.
    is_plain = pc.match_substring_regex(texts, rf"^-?([0-9]+([{mark}][0-9]+)?([eE][-+]?[0-9]+)?|[iI]nf)$")
    parsed = pc.if_else(is_plain, pc.replace_substring(texts, mark, "."), "nan").cast(pa.float64())
    numbers = parsed.to_numpy(zero_copy_only=False, writable=True)
    words: dict[int, str] = {}
    others = np.flatnonzero(np.isnan(numbers))
    for place, text in zip(others.tolist(), texts.take(others).to_pylist(), strict=True):
        if (number := float_number(text, mark)) is not None:
            numbers[place] = number
        elif not is_blank(text):
            words[place] = text
    if (
        np.isnan(numbers).all()
        and sum(not is_missing(text) for text in texts[:20].to_pylist()) > 1
        and not words
    ):
        return None  # only words such as None and NA
    if not words:
        return numbers[code]
    counts = np.bincount(code)
    in_words, in_numbers = counts[list(words)].sum(), counts[~np.isnan(numbers)].sum()
    if all(map(is_numeral, words.values())):
        strays = list(words)
    elif in_words > in_numbers:
        strays = []
    else:  # mostly numbers: only a few common words, as in 2, 3, 4, more, make categories of them
        strays = [
            place
            for place in words
            if len(texts) > _FEW_CATEGORIES or counts[place] * 20 < in_words + in_numbers
        ]
    if not strays:
        return None
    stray = words[strays[0]]
    clash = (
        f"the file's decimal mark is {mark!r}" if is_numeral(stray) else "the rest of that column is numbers"
    )
    raise column.fault_at(int((code == strays[0]).argmax()), f"is {stray!r}, but {clash}")


def _categories(column: Column) -> Encoded:
    spelled, code = column.spellings
    texts = ["" if is_missing(text) else text for text in map(str.strip, spelled.to_pylist())]
    places = {name: place for place, name in enumerate(sorted(set(texts)))}
    if len(places) > min(MOST_CATEGORIES, max(_FEW_CATEGORIES, len(code) // 2)):
        raise column.source.fault(
            f"{column.title} has {len(places):,} different texts, such as {max(texts[:2])!r}, "
            "too many to be categories; leave it out with --drop"
        )
    values = np.array([places[text] for text in texts], dtype=float)[code]
    return Encoded(values, len(places), int((values == 0).sum()) if "" in places else 0)


def limit_features(source: Contents, count: int) -> None:
    if count > MOST_FEATURES:
        raise source.fault(
            f"it has {count:,} features, with one for each category, but the limit is {MOST_FEATURES:,}"
        )


def side_by_side(features: Sequence[Encoded]) -> Features:
    """Rows × features, with an indicator for each category."""
    entries = np.stack([feature.values for feature in features], axis=1)
    widths = np.array([feature.width for feature in features])
    if (widths == 1).all():
        return entries
    places = (np.cumsum(widths) - widths + np.where(widths > 1, entries, 0)).astype(np.int32)
    starts = np.arange(0, entries.size + 1, len(features), dtype=np.int32)
    ones = np.where(widths > 1, 1.0, entries)
    X = sparse.csr_array((ones.ravel(), places.ravel(), starts), shape=(len(entries), widths.sum()))
    X.eliminate_zeros()
    return dense_if_small(X)


def dense_if_small(X: sparse.csr_array) -> Features:
    """Rows stay sparse only if they are many and nine cells in ten are 0."""
    return X.toarray() if X.shape[0] * X.shape[1] <= max(_MOST_DENSE_CELLS, 10 * X.nnz) else X


def _distinct_integers(feature: Encoded) -> bool:
    values, head = feature.values, set(feature.values[:_FEW_CATEGORIES].tolist())
    # The first rows rule out nearly every column, and a table may have many thousands.
    if feature.categories or len(head) < _FEW_CATEGORIES or not all(map(float.is_integer, head)):
        return False
    return bool(
        len(values) <= np.ptp(values) + 1 and not (values % 1).any() and np.diff(np.sort(values)).all()
    )


def numbers_rows(column: Column, feature: Encoded) -> bool:
    """Whether the column only tells rows apart: distinct integers, in a run or under a name like `id`."""
    if not _distinct_integers(feature):
        return False
    return bool((np.diff(np.sort(feature.values)) == 1).mean() > 0.9 or IDENTIFIER.fullmatch(column.name))


def rises_with_rows(feature: Encoded) -> bool:
    """Whether the feature could be row numbers with gaps, as are left when rows have been filtered."""
    return _distinct_integers(feature) and bool((np.diff(feature.values) > 0).all())


def orders_labels(feature: Encoded, classes: Integers) -> bool:
    """Whether neighbours in the order of the feature share a class far more often than by chance."""
    ordered = classes[np.argsort(feature.values)]
    by_chance = 1 - ((np.bincount(classes) / len(classes)) ** 2).sum()
    return bool((ordered[1:] != ordered[:-1]).mean() < by_chance / 2)
