import subprocess
import sys
from fractions import Fraction
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pandas as pd
import pytest
import sympy
from matplotlib.figure import Figure

import boundkit as bk
from boundkit.formats import figures

DRAWS_FROM = {
    "class_limits": "three_classes",
    "scheme_errors": "three_classes",
    "pairwise_errors": "three_classes",
    "violations": "three_classes",
    "classifier_errors": "comparison",
    "least_errors": "comparison",
    "errors_by_hidden_units": "comparison",
    "errors_by_training_share": "comparison",
    "bounds_against_k": None,
    "bounds_against_m": None,
    "pairing_gap": None,
}


def drawn(ax, label):
    (artist,) = (child for child in [*ax.get_children(), *ax.containers] if child.get_label() == label)
    return artist


def texts(ax, tmp_path):
    figures.save(ax, tmp_path / "figure.svg")
    return [
        "".join(text.itertext()) for text in ElementTree.parse(tmp_path / "figure.svg").iterfind(".//{*}text")
    ]


@pytest.mark.parametrize("name", sorted(set(figures.__all__) - {"save"}))
def test_each_figure_draws_on_the_given_axes_and_saves_as_pdf(name, request, tmp_path):
    reports = [request.getfixturevalue(DRAWS_FROM[name])] if DRAWS_FROM[name] else []
    ax, neighbour = Figure().subplots(1, 2)
    settings = matplotlib.rcParams.copy()
    assert getattr(figures, name)(*reports, ax=ax) is ax
    assert ax.has_data() and not neighbour.has_data()
    figures.save(ax, tmp_path / "figure.pdf")
    content = (tmp_path / "figure.pdf").read_bytes()
    assert content.startswith(b"%PDF") and b"/Type3" not in content
    assert dict.items(matplotlib.rcParams) == dict.items(settings)


def test_pyplot_is_never_loaded(tmp_path):
    script = (
        "import sys, boundkit as bk; bk.figures.save(bk.figures.pairing_gap(), 'gap.pdf'); "
        "sys.exit('matplotlib.pyplot' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)


def test_scheme_errors_shows_the_reports_numbers(three_classes):
    ax = figures.scheme_errors(three_classes)
    schemes = list(three_classes.schemes.values())
    assert [bar.get_width() for bar in drawn(ax, "overall error")] == [s.error for s in schemes]
    assert [bar.get_width() for bar in drawn(ax, "worst class's error")] == [
        max(s.class_errors) for s in schemes
    ]
    assert drawn(ax, "bound, if independent").get_offsets().tolist() == [
        [scheme.bound, row] for row, scheme in enumerate(schemes) if scheme.assumptions
    ]
    assert set(drawn(ax, "bound, no assumption").get_offsets()[:, 0]) == {three_classes.guarantee.bound}
    assert ax.get_yticklabels()[1].get_text() == "DDAG\n1 class above bound"


def test_a_bound_off_the_scale_is_written_out(hundred_classes):
    ax = figures.scheme_errors(hundred_classes)
    bound = hundred_classes.guarantee.bound
    assert bound > ax.get_xlim()[1]
    assert ax.texts[0].get_text().endswith(f"{100 * bound:,.0f}%")


def test_violations_tells_a_significant_excess_from_noise(three_classes, labels):
    ax = figures.violations(three_classes)
    (broken,) = three_classes.schemes["ddag"].evidence
    assert ax.get_yticklabels()[0].get_text() == f"{labels[1]} · DDAG"
    assert drawn(ax, "error, beyond noise").get_offsets()[0].tolist() == [broken.error, 0]
    assert drawn(ax, "bound").get_offsets()[0].tolist() == [broken.bound, 0]


def test_violations_says_when_there_are_none_or_more_than_it_shows(faultless, code_only, hundred_classes):
    assert figures.violations(faultless).get_xlabel() == "no class is above its bound"
    assert figures.violations(code_only).get_xlabel().endswith("these come nearest")
    count = sum(len(scheme.violations) for scheme in hundred_classes.schemes.values())
    assert figures.violations(hundred_classes, most=1).get_xlabel().startswith(f"1 of the {count} ")


def test_the_heat_map_has_true_classes_as_rows(tmp_path):
    errors = pd.DataFrame([[0, Fraction(1, 4)], [0.02, 0]], index=["cat", "dog"], columns=["cat", "dog"])
    ax = figures.pairwise_errors(errors)
    assert ax.images[0].get_array().tolist() == [[None, 0.25], [0.02, None]]
    assert {text.get_position(): text.get_text() for text in ax.texts} == {(1, 0): "25", (0, 1): "2.0"}
    assert texts(ax, tmp_path).count("dog") == 2


def test_labels_stay_text(three_classes, comparison, labels, tmp_path):
    assert set(labels[:2]) <= set(texts(figures.pairwise_errors(three_classes), tmp_path))
    assert f"{labels[1]} · DDAG" in texts(figures.violations(three_classes), tmp_path)
    assert labels[1] in texts(figures.least_errors(comparison), tmp_path)


def test_long_labels_keep_the_end_that_tells_them_apart(hundred_classes):
    names = [label.get_text() for label in figures.pairwise_errors(hundred_classes).get_yticklabels()]
    assert len(set(names)) == len(names) == 25 and max(map(len, names)) <= 16


def test_the_curves_against_k_are_the_uniform_bounds():
    ax = figures.bounds_against_k(epsilon=0.1, most_classes=5)
    assert np.allclose([line.get_ydata()[2] for line in ax.lines], [3 / 10, 13 / 60, 2 / 10])


def test_the_curves_against_m_are_the_margin_bounds_and_cross_one():
    given = {"R": 2, "margins": [0.1, 0.1], "delta": 0.01}
    ax = figures.bounds_against_m(k=3, R=2, margin=0.1, delta=0.01)
    for line, bound in zip(ax.lines, [bk.bounds.perceptron_ddag, bk.bounds.platt_ddag_class], strict=True):
        sizes, values = line.get_data()
        assert values[7] == pytest.approx(bound(m=int(sizes[7]), **given))
        assert values[0] > 1 > values[-1]


def test_the_gap_is_between_the_exact_means():
    ax = figures.pairing_gap(rounds=2)
    assert np.allclose(drawn(ax, "E[LB]").get_ydata(), [1 / 2, 1])
    assert np.allclose(drawn(ax, "E[UB]").get_ydata(), [1 / 2, 7 / 6])


def test_the_papers_two_figures(comparison):
    rows = {row.model: row for row in comparison.rows}
    bars = drawn(figures.least_errors([comparison, comparison]), "PLD")
    assert [bar.get_height() for bar in bars] == [rows["PLD"].error] * 2
    ax = figures.errors_by_hidden_units(comparison)
    for model, style in [("PND", "-"), ("MLP", ":")]:
        line = drawn(ax, rows[model].title)
        assert dict(line.get_xydata().tolist()) == rows[model].by_hidden_units
        assert line.get_linestyle() == style


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: figures.scheme_errors({}), "needs a report from boundkit.audit, not dict"),
        (lambda: figures.least_errors([]), "at least one report"),
        (lambda: figures.least_errors(3), "boundkit.compare, not int"),
        (lambda: figures.pairwise_errors([[0, sympy.Symbol("e")], [0, 0]]), "hold symbols"),
        (lambda: figures.pairing_gap(ax=Figure()), "must be a matplotlib Axes"),
        (lambda: figures.pairing_gap(rounds=99), "rounds must be a whole number"),
        (lambda: figures.bounds_against_k(epsilon=2), "epsilon"),
        (lambda: figures.bounds_against_m(margin=2), "R"),
        (lambda: figures.bounds_against_m(m=5), "two or more sample sizes"),
        (lambda: figures.save(Figure(), "figure.doc"), "end its name in .pdf"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(bk.InputError, match=message):
        call()


def test_a_code_has_no_heat_map(code_only):
    with pytest.raises(bk.InputError, match="no pairwise errors"):
        figures.pairwise_errors(code_only)
