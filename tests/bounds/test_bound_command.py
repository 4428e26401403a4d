import pytest

from boundkit import bounds
from boundkit.cli import bound_files
from boundkit.reductions import SCHEME_NAMES

MATRIX = ",cat,dog,[b]eel\ncat,0,0.1,0.2\ndog,0.05,0,0.25\n[b]eel,0,0.125,0\n"
CODE = "class,a,b,c,d\nx,1,1,1,1\ny,1,-1,-1,-1\nz,-1,0,0,0\n"
SAMPLE = ("empirical=0.1", "delta=1/20")


@pytest.fixture
def saved(tmp_path):
    def save(name, text):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return save


def test_every_bound_for_a_matrix(cli, saved):
    run = cli("bound", saved("errors.csv", MATRIX), "--json")
    assert run.status == 0
    assert run.json["classes"] == ["cat", "dog", "[b]eel"]
    assert run.json["guarantee"] == 0.3
    found = run.json["bounds"]
    assert list(found) == list(SCHEME_NAMES)
    assert found["max_win"]["assumptions"] == []
    assert found["ddag"]["per_class"] == [0.3, 0.25, 0.125]
    assert found["randomized_ddag"]["value"] == 0.2833333333333334  # 17/60, rounded up
    for name, entry in found.items():
        assert entry["worst_case"]["lower"] <= entry["value"]
        assert bool(entry["assumptions"]) == (name != "max_win")


def test_the_table_and_an_order(cli, saved):
    errors = saved("errors.csv", MATRIX)
    run = cli("bound", errors, "--per-class")
    assert "0.3 (exact)" in run.out
    assert "[b]eel" in run.out
    reordered = cli("bound", errors, "--order", "dog, cat, [b]eel", "--json").json["bounds"]["ddag"]
    assert reordered["per_class"] == reordered["worst_case"]["per_class"] == [0.2, 0.3, 0.125]
    assert "'[b]eel' is there 0 times" in cli("bound", errors, "--order", "dog,cat").err


def test_many_classes_leave_out_the_worst_case_and_say_so(cli, saved, monkeypatch):
    monkeypatch.setattr(bound_files, "MOST_CLASSES_FOR_WORST_CASES", 2)
    run = cli("bound", saved("errors.csv", MATRIX))
    assert "0.283334" in run.out  # 17/60, rounded up
    assert "left out above 2 classes" in run.out


def test_a_code_and_its_column_errors(cli, saved):
    arguments = (
        "bound",
        saved("errors.csv", "a,b,c,d\n0.01,0.02,0.03,0.04\n"),
        "--code",
        saved("code.csv", CODE),
    )
    report = cli(*arguments, "--json").json
    assert report["bounds"]["ternary_ecoc"]["per_class"] == [0.2, 0.2, 0.02]
    assert report["guarantee"] == report["bounds"]["ternary_ecoc_sharp"]["value"] == 0.1
    assert report["independent_bits"]["value"] < report["bounds"]["ternary_ecoc"]["worst_case"]["value"]
    assert "that ignores zeros" in cli(*arguments).out


def test_the_catalogue_and_each_statement(cli):
    assert list(cli("bound", "--list", "--json").json["bounds"]) == list(bounds.catalogue())
    assert "pac_bayes_kl" in cli("bound", "--list").out
    for name, bound in bounds.catalogue().items():
        assert bound.source in cli("bound", name).out


def test_a_value_by_name(cli):
    found = cli("bound", "hoeffding", "m=10**3", *SAMPLE, "--digits", 20, "--json").json
    assert found["value"] == pytest.approx(0.1387022756020495)
    assert found["enclosure"][0].startswith("0.138702275602049")
    assert cli("bound", "pairing_upper", "weights=3,1,2", "--json").json["exact"] == "14/3"
    assert cli("bound", "adag", "k=8", "epsilon=0.01", "--independent").out.startswith("adag = 0.03\n")
    assert cli("bound", "adag", "k=8", "epsilon=0.01", "--not-independent", "--json").json["value"] == 0.07


def test_least_and_growth(cli):
    run = cli(
        "bound", "platt_ddag", "R=1", "margins=0.5x325", "delta=0.05", "base=e", "--target", 0.05, "--json"
    )
    assert (run.status, run.json["least"], run.json["certified"]) == (0, 1_840_065_709, True)
    assert cli("bound", "--formula", "log(6)/n", "--least", "n", "--target", "log(2) + log(3)").status == 3
    assert cli("bound", "perceptron", "--growth", "m", "--json").json["order"] == "log(m)**2/m"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((), "--list"),
        (("missing.csv",), "missing.csv"),
        (("hoefding",), "did you mean hoeffding"),
        (("hoeffding", "m=10"), "needs a value for delta, empirical"),
        (("hoeffding", "m", "10"), "VARIABLE=VALUE"),
        (("hoeffding", "m=ten", *SAMPLE), "m must be a number"),
        (("hoeffding", "m=1", "m=2"), "given twice"),
        (("hoeffding", "digits=3"), "has no digits"),
        (("hoeffding", *SAMPLE, "--least", "m"), "needs --target"),
        (("vc", "m=5", "d=10", *SAMPLE), "d <= m"),
        (("adag", "k=8", "epsilon=0.01"), "--independent"),
        (("errors.csv", "--target", "0.1"), "--target cannot be used"),
        (("--formula", "print(1)"), "not a known function"),
    ],
)
def test_bad_input(cli, arguments, message):
    run = cli("bound", *arguments)
    assert (run.status, run.out) == (2, "")
    assert message in run.err


def test_without_independence_the_formula_shown_is_the_one_used(cli):
    found = cli("bound", "adag", "k=8", "epsilon=0.01", "--not-independent", "--json").json
    assert (found["formula"], found["exact"]) == ("epsilon*(k - 1)", "7/100")


def test_a_value_that_is_not_pinned_down_is_undecided(cli):
    run = cli("bound", "binomial_test_set", "mistakes=10**9", "m=10**10", "delta=0.05", "--json")
    assert (run.status, run.json["value"]) == (3, None)


def test_symmetric_errors_get_a_note_on_pooling(cli, saved):
    assert "pooled" in cli("bound", saved("symmetric.csv", ",a,b\na,0,0.1\nb,0.1,0\n")).out
    assert "pooled" not in cli("bound", saved("errors.csv", MATRIX)).out
