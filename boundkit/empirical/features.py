"""Features as boundkit's own learners take them: numbers, filled in and standardised by the training rows."""

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.impute import SimpleImputer
from sklearn.preprocessing import StandardScaler

from boundkit.arrays import Floats
from boundkit.errors import InputError
from boundkit.learn.rows import Rows, as_rows

type Features = Floats | sparse.csr_matrix


def as_features(X: Rows) -> Features:
    """Floats, with NaN for what is missing. Sparse rows stay sparse."""
    rows = as_rows(X)
    if len(rows.shape) != 2 or 0 in rows.shape:
        raise InputError(f"X must be rows × features, but has shape {rows.shape}")
    if sparse.issparse(rows):
        # Made from its parts, a matrix gets the 32-bit indices that trees and SVMs ask for.
        features = sparse.csr_matrix((rows.data, rows.indices, rows.indptr), rows.shape, float, copy=True)
        features.sum_duplicates()
    elif isinstance(rows, np.ndarray) and rows.dtype.kind in "biuf":
        features = np.ascontiguousarray(rows, dtype=float)
    else:
        frame = rows if isinstance(rows, pd.DataFrame) else pd.DataFrame(np.asarray(rows))
        features = np.column_stack([_as_numbers(name, column) for name, column in frame.items()])
    if np.isinf(_entries(features)).any():
        raise InputError("X holds an infinite value; for a missing one write NaN")
    return features


def _as_numbers(name: object, column: pd.Series) -> Floats:
    try:
        if column.dtype.kind not in "cmM":
            return np.asarray(column.to_numpy(dtype=float, na_value=np.nan))
    except TypeError, ValueError:
        pass
    raise InputError(f"column {name!r} does not hold numbers; encode it, as pandas.get_dummies does")


def _entries(features: Features) -> Floats:
    return features if isinstance(features, np.ndarray) else features.data


def filling_notes(features: Features) -> list[str]:
    missing = int(np.isnan(_entries(features)).sum())
    cells = "1 missing cell was" if missing == 1 else f"{missing:,} missing cells were"
    return [f"{cells} filled with the feature's mean over the training rows."] if missing else []


def standardised(train: Features, scored: Features) -> tuple[Features, Features]:
    """Both, by the training rows alone. A feature that those lack wholly is filled with 0."""
    if sparse.issparse(train):
        # Columns that no training row uses would only widen every learner's weights.
        used = np.union1d(sparse.csr_matrix(train).indices, [0])
        train, scored = train[:, used], scored[:, used]
    if np.isnan(_entries(train)).any() or np.isnan(_entries(scored)).any():
        imputer = SimpleImputer(keep_empty_features=True).set_output(transform="default")
        train, scored = imputer.fit_transform(train), imputer.transform(scored)
    scaler = StandardScaler(with_mean=not sparse.issparse(train)).set_output(transform="default").fit(train)
    if scaler.with_mean:
        return scaler.transform(train), scaler.transform(scored)
    # Centring fills a column, which costs little if it is half full already.
    full = 2 * sparse.csr_matrix(train).getnnz(axis=0) >= train.shape[0]
    centre = sparse.csr_matrix(scaler.mean_ * full)
    train, scored = (
        scaler.transform(
            sparse.csr_matrix(part) - centre[np.zeros(part.shape[0], dtype=int)]
        ).sorted_indices()
        for part in (train, scored)
    )
    return train, scored
