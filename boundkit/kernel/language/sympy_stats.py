"""What the objects of `sympy.stats` mean. Loading it is slow, so each is first known by its module."""

from typing import Any

lazy from sympy.stats import crv, drv, frv, rv, symbolic_probability

from boundkit.errors import InputError
from boundkit.kernel.language.claims import MEANS
from boundkit.kernel.language.probability import LAWS


def is_from_stats(node: object) -> bool:
    return any(str(kind.__module__).startswith("sympy.stats.") for kind in type(node).__mro__)


def is_random_variable(node: object) -> bool:
    """One number. Vectors, matrices and processes are subclasses."""
    return is_from_stats(node) and type(node) is rv.RandomSymbol


def operator_of(node: object) -> str:
    """The arguments come in the order of ours, with what is given last."""
    for name in MEANS:
        if type(node) is getattr(symbolic_probability, name):
            return name
    raise InputError(
        f"the prover does not know sympy.stats' {type(node).__name__}; it reads {', '.join(MEANS)}, "
        "and random variables that are single numbers"
    )


def law_of(variable: Any) -> tuple[str, tuple[Any, ...]] | None:
    """The name and the parameters of its law; None if sympy knows nothing of it."""
    space = variable.pspace
    if type(space) is rv.PSpace:
        return None
    single = (crv.SingleContinuousPSpace, drv.SingleDiscretePSpace, frv.SingleFinitePSpace)
    if type(space) not in single or space.symbol != variable.symbol or rv.random_symbols(space.distribution):
        raise InputError(
            f"the law of {variable} depends on other random variables; state it as text, with Expectation"
        )
    kind, parameters = type(space.distribution), space.distribution.args
    name = kind.__name__.removesuffix("Distribution")
    if name not in LAWS or not kind.__module__.startswith("sympy.stats."):
        raise InputError(f"{variable} has the law {name}, and the prover knows only {', '.join(LAWS)}")
    count = len(LAWS[name].takes)
    if parameters[count:] not in ((), (1, 0)):
        raise InputError(
            f"{variable} has its own values for succ and fail, but the prover's {name} counts 1 and 0; "
            "make it with those, and write the multiple and the shift in the claim"
        )
    return name, parameters[:count]
