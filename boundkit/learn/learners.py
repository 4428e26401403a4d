"""What we can tell about a base learner from its type and its parameters."""

from sklearn import get_config
from sklearn.base import BaseEstimator
from sklearn.exceptions import UnsetMetadataPassedError
from sklearn.pipeline import Pipeline
from sklearn.utils.metadata_routing import MetadataRouter, MethodMapping

from boundkit.errors import InputError

type Learner = BaseEstimator

_ARRAY_PACKAGES = frozenset(
    {
        "decomposition",
        "discriminant_analysis",
        "linear_model",
        "naive_bayes",
        "neighbors",
        "neural_network",
        "pipeline",
        "preprocessing",
        "svm",
        "tree",
    }
)


def own_name(learner: Learner) -> str:
    """The name of the learner's class if it is scikit-learn's own, else ''. A subclass may do anything."""
    return type(learner).__name__ if type(learner).__module__.startswith("sklearn.") else ""


def ignores_column_names(learner: Learner) -> bool:
    """Whether the learner is known to treat a data frame of numbers as the array inside it."""
    parameters = list(learner.get_params().values())
    parts = [learner, *(value for value in parameters if hasattr(value, "fit"))]
    known = all(own_name(part) and type(part).__module__.split(".")[1] in _ARRAY_PACKAGES for part in parts)
    return known and not has_categories(learner) and not any(callable(value) for value in parameters)


def has_categories(learner: Learner) -> bool:
    """Whether it takes some features as categories, which it may pick by name and must see unrounded."""
    return any(value is not None for value in parameters_named(learner, "categorical_features").values())


def last_step(learner: Learner) -> tuple[str, Learner]:
    """The predictor at the end of a pipeline, and the prefix of its parameters' names."""
    prefix = ""
    while isinstance(learner, Pipeline):
        name, learner = learner.steps[-1]
        prefix += f"{name}__"
    return prefix, learner


def parameters_named(learner: Learner, name: str) -> dict[str, object]:
    """Every parameter of that name, in the learner or nested in it."""
    return {key: value for key, value in learner.get_params().items() if key.rpartition("__")[2] == name}


def requested(learner: Learner, sample_weight: object, metadata: dict[str, object]) -> dict[str, object]:
    """The keywords for the learner's `fit`. With metadata routing on, it may decline or rename them."""
    weights = {} if sample_weight is None else {"sample_weight": sample_weight}
    routing = get_config()["enable_metadata_routing"]
    if metadata and not routing:
        raise InputError(f"fit takes {next(iter(metadata))!r} only with scikit-learn's metadata routing on")
    if not routing or not (weights or metadata):
        return weights
    mapping = MethodMapping().add(caller="fit", callee="fit")
    router = MetadataRouter(owner="a reduction").add(learner=learner, method_mapping=mapping)
    router.validate_metadata(method="fit", params=metadata)

    def routed(given: dict[str, object]) -> dict[str, object]:
        return dict(router.route_params(caller="fit", params=given).learner.fit)

    try:
        return routed(weights | metadata)
    except UnsetMetadataPassedError:
        return weights | routed(metadata)  # a learner that has not declined the weights gets them
