"""Tables of many columns: they are read in blocks, which give what the columns give one by one."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from boundkit.errors import InputError
from boundkit.formats.tables import features, layout, predictions, read_dataset, read_outputs

NUMBERS = ["1", "-2", "0.5", "1.250", "3e2", "+4", ".5"]
ODDITIES = ["", "?", "NA", "N/A", "NaN", "nan", "-nan", "None", "inf", "1e31", "5%", " 7", "1,250", "red"]


def write(path, rows, mark):
    header = [*(f"x{place}" for place in range(len(rows[0]))), "label"]
    lines = [header, *([*row, "ab"[number % 2]] for number, row in enumerate(rows))]
    text = "\n".join(map(";".join, lines))
    path.write_text(text.translate(str.maketrans(".,", ",.")) if mark == "," else text)
    return path


def outcome(path):
    try:
        data = read_dataset(path)
    except InputError as error:
        return str(error)
    return np.where(np.isnan(data.X), None, data.X).tolist(), data.notes


@st.composite
def tables(draw):
    cells = st.sampled_from(NUMBERS + draw(st.lists(st.sampled_from(ODDITIES), max_size=3)))
    return draw(st.lists(st.lists(cells, min_size=5, max_size=5), min_size=3, max_size=6))


@settings(max_examples=150, deadline=None)
@given(tables(), st.sampled_from(".,"))
def test_blocks_change_no_value_note_or_refusal(tmp_path_factory, rows, mark):
    path = write(tmp_path_factory.mktemp("wide") / "data.csv", rows, mark)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(layout, "_BLOCK_CELLS", 1)
        one_by_one = outcome(path)
    assert outcome(path) == one_by_one


@pytest.mark.parametrize("mark", ".,")
def test_no_column_of_numbers_and_gaps_is_read_alone(tmp_path, monkeypatch, mark):
    values = np.random.default_rng(0).normal(size=(40, 3000)).round(4)
    values[::7, ::3] = np.nan
    path = write(tmp_path / "data.csv", np.where(np.isnan(values), "NA", values.astype(str)).tolist(), mark)
    monkeypatch.delattr(features, "read_numbers")
    data = read_dataset(path)
    np.testing.assert_array_equal(data.X, values)
    assert data.notes[0].startswith("6,000 missing values")


def test_names_of_scores_are_matched_a_few_times_each(tmp_path, monkeypatch):
    path, matched, plain = write(tmp_path / "scores.csv", [["0.5"] * 300] * 4, "."), [], predictions._plain
    monkeypatch.setattr(predictions, "_plain", lambda name: matched.append(name) or plain(name))
    assert np.shape(read_outputs(path).y_pred) == (4, 300)
    assert len(matched) < 10 * 300
