"""Prediction by ONNX Runtime or scikit-learn-intelex, on one thread. `learn.py` runs this file.

It imports nothing of boundkit, so it can run on an older Python for which these libraries are built:

    python3.14 -m venv peers
    peers/bin/pip install onnxruntime skl2onnx scikit-learn-intelex "scikit-learn<1.10"
    python -m benchmarks.run learn --data FOLDER --match beside --peer-python peers/bin/python

scikit-learn-intelex 2026.2 cannot make a LogisticRegression under scikit-learn 1.10.
Both peers get float32 rows, their faster kind, converted before the clock starts. boundkit gets float64.
"""

import json
import sys
from functools import partial
from importlib.util import find_spec

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsOneClassifier
from sklearn.svm import SVC

from benchmarks.timing import median_seconds

MODELS = {
    "logistic": LogisticRegression(max_iter=1000),
    "linear SVC": SVC(kernel="linear"),
    "RBF SVC": SVC(gamma=2.5, C=10),
}


def multiclass_model(base, svc=SVC):
    """One learner for each pair. An SVC has its own pairs; "ovo" spares ONNX the scores by class."""
    if isinstance(base, SVC):
        return svc(kernel=base.kernel, gamma=base.gamma, C=base.C, decision_function_shape="ovo")
    return OneVsOneClassifier(base)


def onnx_runtime(base, X, y):
    import onnxruntime
    from skl2onnx import to_onnx

    model = multiclass_model(base).fit(X, y)
    options = None if isinstance(base, SVC) else {id(model): {"zipmap": False}}
    graph = to_onnx(model, X[:1].astype(np.float32), options=options)
    settings = onnxruntime.SessionOptions()
    settings.intra_op_num_threads = settings.inter_op_num_threads = 1
    session = onnxruntime.InferenceSession(graph.SerializeToString(), settings, ["CPUExecutionProvider"])
    label = [session.get_outputs()[0].name]
    return lambda rows: session.run(label, {"X": rows})[0]


def intelex(base, X, y):
    from sklearnex import linear_model, svm

    if not isinstance(base, SVC):
        base = linear_model.LogisticRegression(max_iter=base.max_iter, n_jobs=1)
    return multiclass_model(base, partial(svm.SVC, n_jobs=1)).fit(X.astype(np.float32), y).predict


PEERS = {
    "ONNX Runtime": (onnx_runtime, ["onnxruntime", "skl2onnx"]),
    "scikit-learn-intelex": (intelex, ["sklearnex"]),
}


def result(peer, model, file):
    train, modules = PEERS[peer]
    if missing := [module for module in modules if not find_spec(module)]:
        return {"missing": missing[0]}
    data = np.load(file)
    classes, y = np.unique(data["y"], return_inverse=True)
    predict, X = train(MODELS[model], data["X"], y), data["X_test"].astype(np.float32)
    labels, seconds = classes[np.ravel(predict(X)).astype(int)].tolist(), {}
    for count in data["counts"].tolist():
        seconds[count] = median_seconds(partial(predict, np.resize(X, (count, X.shape[1]))))
    return {"labels": labels, "seconds": seconds}


if __name__ == "__main__":
    print(json.dumps(result(*sys.argv[1:])))
