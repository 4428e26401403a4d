import json
import os
import shutil
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from boundkit.cli.main import main

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=40,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_cmdline_main(config):
    """The whole suite runs on up to four cores. A file stays in one process, to share its fixtures."""
    whole_suite = config.args_source == pytest.Config.ArgsSource.TESTPATHS and not config.option.usepdb
    if whole_suite and config.getoption("numprocesses", 0) is None and not hasattr(config, "workerinput"):
        config.option.numprocesses, config.option.maxprocesses, config.option.dist = "auto", 4, "loadfile"
        os.environ.setdefault("OMP_NUM_THREADS", "1")


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    """No test reads or fills the user's cache."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("BOUNDKIT_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@dataclass
class Run:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def cli(capsys):
    """Runs a command line in this process."""

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return Run(int(stop.value.code or 0), *capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def program():
    """Finds an outside program. Without it the test is skipped, except in our CI, which installs them all."""

    def find(name):
        path = shutil.which(name)
        if path is None:
            give_up = pytest.fail if os.environ.get("BOUNDKIT_REQUIRE_PROGRAMS") else pytest.skip
            give_up(f"{name} is not on the PATH")
        return path

    return find


@pytest.fixture(scope="session")
def repository():
    return Path(__file__).parent.parent
