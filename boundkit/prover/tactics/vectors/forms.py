"""Looking at terms about vectors."""

from collections.abc import Iterable, Iterator
from functools import lru_cache

from boundkit.kernel.evaluation import shift
from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import TRUE, Term
from boundkit.prover.tactics import shapes
from boundkit.prover.tactics.probability.forms import is_draw

MEANS = frozenset({"VectorMean", "VectorMeanGiven"})
VECTORS = MEANS | {"VectorAdd", "Scaled", "VectorSum"}
TOTALS = MEANS | {"VectorSum", "MeanOf"}
OPS = VECTORS | {"Inner", "Norm"}


def written_vectors(wholes: Iterable[Term], ops: tuple[str, ...] = ("Norm", "Inner")) -> list[Term]:
    return list(dict.fromkeys(arg for part in shapes.visible(*wholes, ops=ops) for arg in part.args))


def leaves(vector: Term) -> Iterator[Term]:
    if vector.op in ("VectorAdd", "Scaled"):
        yield from (leaf for part in vector.args[vector.op == "Scaled" :] for leaf in leaves(part))
    elif vector.op != "number":
        yield vector


def vector_names(wholes: Iterable[Term]) -> set[str]:
    """The symbols that stand for vectors, as far as their uses show."""
    parts = list(terms.subterms(Term("And", TRUE, *wholes)))
    places = [arg for part in parts if part.op in ("Norm", "Inner") for arg in part.args]
    places += [part for part in parts if part.op in ("VectorAdd", "Scaled")]
    places += [part.args[0] for part in parts if part.op == "VectorSum"]
    places += [part.args[0].args[0] for part in parts if part.op in MEANS]
    names = {leaf.name for place in places for leaf in leaves(place)}
    for sides in (part.args for part in parts * 2 if part.op == "Eq"):
        if any(side.op in VECTORS or (side.name and side.name in names) for side in sides):
            names |= {side.name for side in sides}
    return names - {""}


def is_equation(statement: Term, names: set[str]) -> bool:
    return statement.op == "Eq" and any(side.op in VECTORS or side.name in names for side in statement.args)


def moved(start: Term, *multiples: tuple[Term, Term]) -> Term:
    return Term("VectorAdd", start, *(Term("Scaled", factor, vector) for factor, vector in multiples))


def square(vector: Term) -> Term:
    return Term("Norm", vector) ** 2


@lru_cache(maxsize=8192)
def is_unknown(atom: Term) -> bool:
    """Whether it is something that rows are linear in, and no coefficient."""
    calls = (part for part in terms.subterms(atom) if part.op == "call")
    return not atom.ops.isdisjoint(OPS) or not all(map(is_draw, calls))


def is_recurrence(fact: Term) -> bool:
    """Whether it is a ForAll that has an entry beside the one at its index."""
    indices = (index for part in terms.subterms(fact) for index in part.args[: part.indices])
    return fact.op == "ForAll" and any(shift(index, fact.args[1]) for index in indices)
