import numpy as np
import pytest

import boundkit as bk
from boundkit.empirical.compare import gaussian_clusters
from boundkit.reductions.outcomes import pairs


@pytest.fixture(scope="session")
def labels():
    return ["<b>x</b>", "R&D $5_a$", r"_$\nosuch{$ </style>"]


def pairwise_audit(strengths, y, classes):
    first, second = pairs(len(classes))
    return bk.audit_outputs(
        strengths[:, first] - strengths[:, second], np.array(classes)[y], classes=classes, columns="pairs"
    )


@pytest.fixture(scope="session")
def three_classes(labels):
    """Gaussians on a line: the middle class is above DDAG's bound."""
    y = np.repeat(np.arange(3), 600)
    x = 3 * y + np.random.default_rng(0).normal(size=len(y))
    return pairwise_audit(-((x[:, None] - 3 * np.arange(3)) ** 2), y, labels)


@pytest.fixture(scope="session")
def hundred_classes():
    y = np.repeat(np.arange(100), 5)
    strengths = np.random.default_rng(0).normal(size=(len(y), 100)) + 3.5 * np.eye(100)[y]
    return pairwise_audit(strengths, y, [f"{'Quercus_' * 12}{number:02}" for number in range(100)])


@pytest.fixture(scope="session")
def faultless():
    y = np.arange(3)
    return pairwise_audit(np.eye(3), y, ["猫", "b", "c"])


@pytest.fixture(scope="session")
def code_only():
    code = 2 * np.eye(3, dtype=int) - 1
    return bk.audit_outputs(np.vstack([code, code, [[-1, 1, -1]]]), [0, 1, 2, 0, 1, 2, 0], code=code)


@pytest.fixture(scope="session")
def comparison(labels):
    X, y = gaussian_clusters(3, clusters=1, rows=16)
    return bk.compare(
        X, y, codes=["one_per_class"], folds=2, hidden=[1, 2], network_hidden=[2, 3], name=labels[1]
    )
