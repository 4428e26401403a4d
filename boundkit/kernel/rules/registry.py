"""Applying a rule by its name, with each field read as the rule's annotation says."""

from collections.abc import Callable
from typing import NamedTuple, get_type_hints

from boundkit.kernel.faults import require
from boundkit.kernel.fields import Reader, of_type, one_of
from boundkit.kernel.goals import Goal
from boundkit.kernel.language.sorts import hides_a_symbol
from boundkit.kernel.library import Library

_WORK_ON_THE_CLAIM = [
    "arithmetic",
    "congruence",
    "boxes",
    "witness",
    "combine",
    "logs",
    "rewrite",
    "grouping",
]


class Rule(NamedTuple):
    function: Callable[..., list[Goal]]
    fields: dict[str, Reader[object]]
    asks_library: bool


RULES: dict[str, Rule] = {}


def rule[Function: Callable[..., list[Goal]]](function: Function) -> Function:
    hints = get_type_hints(function, include_extras=True)
    fields = {name: hint.__metadata__[0] for name, hint in hints.items() if hasattr(hint, "__metadata__")}
    RULES[function.__name__.rstrip("_")] = Rule(function, fields, "library" in hints)
    return function


def apply(goal: Goal, step: object, library: Library | None = None) -> list[Goal]:
    given, library = dict(of_type(step, dict)), library or Library()
    function, fields, asks_library = RULES[name := one_of(given.pop("rule", None), RULES)]
    require(given.keys() == fields.keys(), f"the fields of {name} are {sorted(fields)}")
    require(goal.defined or name not in _WORK_ON_THE_CLAIM, "the claim was not yet shown to be defined")
    read = {field: reader(given[field], library.vocabulary) for field, reader in fields.items()}
    subgoals = function(goal, **read, **{"library": library} if asks_library else {})
    # Each field is read alone, so a rule may bind a name from one that is a function in another.
    made = (statement for left in subgoals for statement in (left.claim, left.latest))
    require(not any(map(hides_a_symbol, made)), "a variable is also the name of a function or a family")
    return subgoals
