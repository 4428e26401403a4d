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
    """Draw a data set in which each class is one or more Gaussian clusters, as Masulli and Valentini did.

    Parameters
    ----------
    classes
        The number of classes.
    clusters
        The number of clusters in each class. Their centres are uniform between -1 and 1 in each feature.
    features
        The number of features.
    rows
        The number of rows from each cluster.
    spread
        The typical standard deviation of a cluster, whose covariance is random.
    centers
        Your own centres, as clusters × features. They take the place of `classes`, `clusters` and `features`.
    covariances
        Your own covariance matrix, or one for each cluster. It takes the place of `spread`.
    labels
        The class of each cluster. Without it, each of your own centres is a class.
    random_state
        A seed or a numpy generator.

    Returns
    -------
    X : ndarray
        Rows × features, one cluster after another.
    y : ndarray
        The class of each row.

    Examples
    --------
    >>> import boundkit as bk
    >>> X, y = bk.gaussian_clusters(4, clusters=2, rows=30)
    >>> X.shape
    (240, 3)
    >>> bk.gaussian_clusters(centers=[[0, 0], [5, 0], [9, 0]], labels=["a", "b", "a"], rows=2)[1].tolist()
    ['a', 'a', 'b', 'b', 'a', 'a']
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
