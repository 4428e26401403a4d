import json
import pickle
import socket
from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse

import boundkit as bk
from boundkit.empirical.compare import networks, runners
from boundkit.empirical.compare.splits import splits
from boundkit.formats.pages import fragment
from boundkit.reductions import SCHEME_NAMES

X, y = bk.gaussian_clusters(3, clusters=1, rows=20, spread=0.5)
SMALL = {"folds": 2, "hidden": [2], "network_hidden": [3], "training_shares": [], "codes": ["bch"]}


@pytest.fixture(scope="module")
def alone(tmp_path_factory):
    return bk.compare(X, y, **SMALL, checkpoint=tmp_path_factory.mktemp("fits"))


def test_linear_dichotomizers_lose_where_no_line_separates_the_classes():
    centers = [(3 * np.cos(angle), 3 * np.sin(angle)) for angle in np.arange(6) * np.pi / 3]
    data = bk.gaussian_clusters(centers=centers, covariances=np.eye(2) / 20, labels=list("abcabc"), rows=25)
    report = bk.compare(
        *data, folds=4, hidden=[1, 8], network_hidden=[8], codes=["cc"], training_shares=[0.5]
    )
    rows = {row.model: row for row in report.rows}
    assert set(rows) == {"PND", "PLD", "MLP", *SCHEME_NAMES}
    assert rows["PND"].interval[1] < 0.1 < 0.3 < rows["PLD"].interval[0]
    assert rows["PND"].hidden_units == (8, 8, 8, 8)
    assert rows["PND"].by_hidden_units[1] > rows["PND"].by_hidden_units[8]
    assert rows["PLD"].bias > rows["PND"].bias
    outcomes = {ordering.claim: ordering.outcome for ordering in report.orderings}
    assert (outcomes["PND beats PLD"], outcomes["PND beats a plain MLP"]) == ("holds", "undecided")


def test_test_rows_influence_no_fit_and_no_choice(monkeypatch):
    settings = SMALL | {"resamples": 1, "hidden": [1, 2, 5]}
    ((_, test),) = splits(y, 5, 1, 0)
    scrambled = X.copy()
    scrambled[test] = 10 * np.random.default_rng(0).normal(size=(len(test), 3))
    learnt = []
    monkeypatch.setattr(
        runners,
        "fit",
        lambda task, net: learnt.append((task.X_train.tobytes(), net)) or networks.fit(task, net),
    )
    before, after = bk.compare(X, y, **settings), bk.compare(scrambled, y, **settings)
    assert learnt and learnt[: len(learnt) // 2] == learnt[len(learnt) // 2 :]
    assert [row.hidden_units for row in before.rows] == [row.hidden_units for row in after.rows]
    assert before.rows != after.rows


def test_an_interrupted_run_resumes_and_then_cleans_up(alone, monkeypatch, cache_folder):
    done = []

    def interrupted(task, batch):
        if len(done) == 7:
            raise KeyboardInterrupt
        done.append(batch.networks)
        return networks.fit(task, batch)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(runners, "fit", interrupted)
        bk.compare(X, y, **SMALL)
    resumed = bk.compare(X, y, **SMALL)
    assert (resumed.fits_reused, resumed.fits_made) == (sum(done), alone.fits_made - sum(done))
    assert resumed == alone
    assert not list(cache_folder.iterdir())


def test_a_damaged_fit_is_made_again(alone, tmp_path):
    bk.compare(X, y, **SMALL, checkpoint=tmp_path)
    next(tmp_path.rglob("output.pkl")).write_bytes(b"damaged")
    mended = bk.compare(X, y, **SMALL, checkpoint=tmp_path)
    assert mended == alone and 0 < mended.fits_made < mended.fits_reused
    assert bk.compare(X, y, **SMALL, checkpoint=tmp_path).fits_made == 0
    assert [path.name for path in tmp_path.iterdir()] == ["boundkit-fits"]


def test_a_further_code_costs_only_its_own_fits_and_changes_no_other_row(alone, tmp_path):
    bk.compare(X, y, **SMALL, checkpoint=tmp_path)
    wider = bk.compare(X, y, **SMALL | {"codes": ["bch", "one_per_class"]}, checkpoint=tmp_path)
    assert wider.fits_reused == alone.fits_made
    assert all(row in wider.rows for row in alone.rows)


def test_a_checkpoint_serves_only_the_same_data_and_settings(tmp_path, monkeypatch):
    def reused(X, y, **changes):
        return bk.compare(X, y, **SMALL | {"checkpoint": tmp_path / "fits"} | changes).fits_reused

    nudged = X.copy()
    nudged[7, 1] += 1e-9
    assert reused(X, y) == 0
    assert reused(X, y) > 0
    assert reused(nudged, y) == reused(X, (y + 1) % 3) == reused(X, y, random_state=1) == 0
    monkeypatch.setitem(networks.SETTINGS, "alpha", 0.5)
    assert reused(X, y) == 0


@pytest.mark.parametrize(("full", "replicated"), [(False, 2), (True, 4)])
def test_the_report_says_which_splits_measure_bias_and_variance(full, replicated):
    report = bk.compare(X, y, **SMALL | {"folds": 4, "training_shares": [0.5]}, full=full)
    assert report.replicated_splits == replicated and report.rows[0].variance is not None
    assert ("on the first 2 of the 4 splits" in " ".join(str(report).split())) != full


def test_processes_give_the_same_result(alone):
    assert bk.compare(X, y, **SMALL, n_jobs=2) == alone


def test_a_cluster_gives_the_same_result_when_a_worker_is_killed(alone, monkeypatch):
    import psutil
    from distributed import LocalCluster

    run = runners._run_on_cluster
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(**options) as cluster, cluster.get_client() as client:
        victim = psutil.Process(cluster.workers[0].pid)

        def run_and_kill(client, jobs):
            for finished in run(client, jobs):
                yield finished
                if victim.is_running():
                    victim.kill()

        monkeypatch.setattr(runners, "_run_on_cluster", run_and_kill)
        monkeypatch.setattr(runners, "fit", lambda *job: pytest.fail("a fit ran outside the cluster"))
        assert bk.compare(X, y, **SMALL, scheduler=client.scheduler.address) == alone
        assert not victim.is_running()


def test_an_address_without_a_scheduler_is_named(monkeypatch):
    monkeypatch.setattr(runners, "_CONNECT_SECONDS", 0.3)
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        with pytest.raises(ValueError, match="no Dask scheduler answers at"):
            bk.compare(X, y, **SMALL, scheduler=f"tcp://127.0.0.1:{reserved.getsockname()[1]}")


def test_two_classes_and_the_command_line(cli, tmp_path):
    lines = [f"{a},{b},{'NA' if label else '[red]x'}" for (a, b, _), label in zip(X, y, strict=True)]
    (tmp_path / "data.csv").write_text("\n".join(["a,b,label", *lines]))
    arguments = [
        "compare",
        tmp_path / "data.csv",
        "--resamples=1",
        "--hidden=2",
        "--network-hidden=2",
        "--jobs=1",
    ]
    arguments += ["--checkpoint", tmp_path / "fits"]
    data = cli(*arguments, "--json").json
    assert data["classes"] == ["NA", "[red]x"]
    assert {row["code"] for row in data["rows"]} == {"one_per_class", "cc", "bch", "exhaustive", "all_pairs"}
    assert all(row["interval"][0] <= row["error"] <= row["interval"][1] for row in data["rows"])
    again = cli(*arguments)
    assert again.status == 0
    assert again.out.startswith("Lowest error on data.csv")
    assert ", 0 made" in again.err


def test_the_report_is_plain_data(alone):
    assert json.loads(json.dumps(alone.to_dict())) == alone.to_dict()


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"folds": 1}, "folds must be a whole number from 2"),
        ({"folds": 21}, "need 21 rows a class, but class 0 has 20"),
        ({"codes": ["best"]}, "unknown code 'best'"),
        ({"hidden": [0]}, "a hidden size"),
        ({"training_shares": [25]}, "at most 1, not 25"),
        ({"confidence_level": 95}, "confidence level"),
    ],
)
def test_bad_settings_are_named(changes, message):
    with pytest.raises(ValueError, match=message):
        bk.compare(X, y, **SMALL | changes)


def test_a_cache_that_cannot_be_written_does_not_stop_a_run(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setattr("platformdirs.user_cache_path", lambda name: tmp_path / "file" / name)
    X, y = bk.gaussian_clusters(classes=2, rows=5)
    small = {"folds": 2, "hidden": [1], "network_hidden": [1], "codes": ["bch"], "training_shares": [1]}
    assert bk.compare(X, y, n_jobs=1, **small).fits_made
    with pytest.raises(ValueError, match="name another checkpoint"):
        bk.compare(X, y, n_jobs=1, checkpoint=tmp_path / "file", **small)


def test_copies_are_left_out(alone):
    report = bk.compare(np.repeat(X, 5, axis=0), np.repeat(y, 5), **SMALL)
    assert report.rows == alone.rows and "240 of the 300 rows are copies" in str(report)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_missing_cells_and_a_column_that_training_rows_lack(form):
    holed = np.column_stack([X, np.r_[1, [np.nan] * 59]])
    holed[5, 0] = np.nan
    report = bk.compare(form(holed), y, **SMALL)
    assert min(row.error for row in report.rows) < 0.3 and "60 missing cells were filled" in str(report)


@pytest.mark.parametrize("show", [str, fragment, bk.latex])
def test_intervals_round_outwards_and_come_with_their_assumption(alone, show):
    report = replace(
        alone,
        confidence_level=0.9999999,
        rows=(replace(alone.rows[0], interval=(2 / 3, 0.80001)), *alone.rows[1:]),
    )
    text = " ".join(show(pickle.loads(pickle.dumps(report))).replace("\\%", "%").split())
    assert "66.6% to 80.1%" in text and "99.99999%" in text
    assert "Clopper-Pearson" in text and "independent draws" in text and "training or choosing" in text
