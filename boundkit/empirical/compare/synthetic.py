"""The paper's synthetic data: each class is one or more Gaussian clusters."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from boundkit.arguments import check_whole
from boundkit.arrays import Array
from boundkit.errors import InputError
from boundkit.learn.labels import Label


def gaussian_clusters(
    classes: int = 6,
    *,
    clusters: int = 3,
    features: int = 3,
    rows: int = 100,
    spread: float = 0.15,
    centers: ArrayLike | None = None,
    covariances: ArrayLike | None = None,
    labels: Sequence[Label] | None = None,
    random_state: int | np.random.Generator | None = 0,
) -> tuple[NDArray[np.float64], Array]:
    """X and y, with `rows` rows from each cluster.

    By default each class has `clusters` centres, uniform in [-1, 1]^features, with random covariances whose
    standard deviations are about `spread`. Or assign them: `centers` (one row for each cluster),
    `covariances` (one matrix, or one for each cluster) and `labels` (each cluster's class).
    """
    for name, value in {"classes": classes, "clusters": clusters, "features": features, "rows": rows}.items():
        check_whole(name, value, 1)
    rng = np.random.default_rng(random_state)
    means = (
        rng.uniform(-1, 1, (classes * clusters, features)) if centers is None else np.asarray(centers, float)
    )
    if means.ndim != 2:
        raise InputError(f"centers must be clusters × features, but has shape {means.shape}")
    count, features = means.shape
    if labels is None:
        labels = [cluster % classes if centers is None else cluster for cluster in range(count)]
    if len(labels) != count:
        raise InputError(f"there are {count} clusters but {len(labels)} labels")
    if covariances is None:
        factors = rng.normal(size=(count, features, 2 * features)) * spread / np.sqrt(2 * features)
        covariances = factors @ factors.transpose(0, 2, 1)
    try:
        shapes = np.broadcast_to(covariances, (count, features, features))
        points = [
            rng.multivariate_normal(*law, rows, check_valid="raise")
            for law in zip(means, shapes, strict=True)
        ]
    except ValueError as error:
        raise InputError(
            f"each covariance must be {features} × {features} and positive semidefinite"
        ) from error
    return np.vstack(points), np.repeat(labels, rows)
