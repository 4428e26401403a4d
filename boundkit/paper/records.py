"""Judgements and reports as JSON and back, for the cache. Only the classes named here are ever built."""

from dataclasses import fields
from enum import Enum
from fractions import Fraction
from typing import Any

from boundkit.kernel.language.terms import Term, subterms
from boundkit.notation.meaning.question import Question
from boundkit.paper.report import CheckedStep, CheckReport, Given, Use
from boundkit.paper.verdicts.judgement import Judgement, Label
from boundkit.prover.verdict import ProofStep, Verdict
from boundkit.status import Cause, Status

_OF_STEPS = (Judgement, Label, Question, Verdict, ProofStep, Status, Cause)
_CLASSES: dict[str, Any] = {x.__name__: x for x in (*_OF_STEPS, CheckReport, CheckedStep, Given, Use)}
_COLLECTIONS = {"tuple": tuple, "frozenset": frozenset}


def to_record(thing: Any) -> Any:
    """A list starts with the name of what it stands for. A dict is plain JSON already."""
    name = type(thing).__name__
    if isinstance(thing, Term):
        places = {part: place for place, part in enumerate(subterms(thing))}
        return [name, *([x.op, x.name, str(x.value), x.indices, [places[a] for a in x.args]] for x in places)]
    if name in _COLLECTIONS:
        return [name, *map(to_record, thing)]
    if name not in _CLASSES:
        if not isinstance(thing, str | int | float | dict | None):
            raise TypeError(f"a {name} can be no part of a record")
        return thing
    if isinstance(thing, Enum):
        return [name, thing.value]
    return [name, *(to_record(getattr(thing, field.name)) for field in fields(thing))]


def from_record(record: Any) -> Any:
    if not isinstance(record, list):
        return record
    name, *parts = record
    if name == "Term":
        built: list[Term] = []
        for op, called, number, indices, args in parts:
            value = Fraction(number) if op == "number" else None
            built.append(Term(op, *(built[arg] for arg in args), name=called, value=value, indices=indices))
        return built[-1]
    values = tuple(map(from_record, parts))
    return _COLLECTIONS[name](values) if name in _COLLECTIONS else _CLASSES[name](*values)
