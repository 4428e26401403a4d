"""Which conditions and reasons of a sentence go with which of its formulas."""

import re
from dataclasses import dataclass, field, replace

from boundkit.paper.document import shapes
from boundkit.paper.document.moods import (
    BOTH_WAYS,
    CLAIM,
    CONDITIONS,
    FOR,
    IF,
    LASTING,
    PLAIN,
    SINCE,
    SOME,
    WHERE,
)
from boundkit.paper.document.sentences import Slot


@dataclass(eq=False)
class Clause:
    slots: list[Slot]
    conditions: list[Clause] = field(default_factory=list)  # "for x > 0" and "where c = 2", of these alone
    reasons: list[Clause] = field(default_factory=list)


def clauses_of(slots: list[Slot]) -> list[Clause]:
    clauses: list[Clause] = []
    owner: Clause | None = None  # the last claim, hypothesis or reason, which a condition would trail
    waiting: list[Clause] = []  # a "for all" inside a hypothesis, before what it governs
    for slot in _with_both_ways(slots):
        last = clauses[-1] if clauses else None
        trails = owner is not None and not slot.joined
        if slot.mood is FOR and slot.nested and not (trails and _is_said(owner, slot)):
            _append(waiting, slot)
        elif owner and trails and slot.mood in (*CONDITIONS, WHERE, SOME) and _is_said(owner, slot):
            if owner is last and _has_own_range(clauses) and not owner.conditions:
                owner = _split(clauses)
            elif owner is last and _is_of_last_row(owner, slot):
                clauses.append(owner := Clause([last.slots.pop()]))
                for earlier in last.slots:
                    earlier.doubt = earlier.doubt or "it may rest on the condition beside a later row"
            _append(_trailed(owner, slot).conditions, slot)
        elif last and slot.mood is SINCE and trails and any(x.mood is CLAIM for x in last.slots):
            _append(last.reasons, slot)
            owner = last.reasons[-1]
        elif last and slot.mood is PLAIN and (last.conditions or last.reasons) and not slot.displayed:
            _append(last.conditions, slot)
        elif last and _goes_on(last, slot) and not waiting:
            last.slots.append(slot)
            owner = last
        else:
            clauses.append(clause := Clause([slot], waiting if slot.mood is not PLAIN else []))
            waiting = waiting if slot.mood is PLAIN else []
            owner = clause if slot.mood is not PLAIN or slot.named else owner
    return [*clauses, *waiting]


def _is_said(clause: Clause | None, condition: Slot) -> bool:
    """Whether the condition can be one of this clause. A "for all" may be one of an "if"."""
    if clause is None:
        return False
    mood = clause.slots[0].mood
    return mood is not FOR and (mood is not IF or (condition.mood in (FOR, SOME) and condition.nested))


def _trailed(owner: Clause, slot: Slot) -> Clause:
    """In "A, where a_i = 1 for i < n" the range is that of a_i."""
    inner = owner.conditions[-1] if owner.conditions else None
    is_inner = inner and slot.mood in CONDITIONS and slot.nested and inner.slots[0].mood in (WHERE, IF)
    return inner if inner and is_inner and inner.slots[-1].is_relation else owner


def _append(clauses: list[Clause], slot: Slot) -> None:
    if clauses and _goes_on(clauses[-1], slot):
        clauses[-1].slots.append(slot)
    else:
        clauses.append(Clause([slot]))


def _goes_on(clause: Clause, slot: Slot) -> bool:
    last = clause.slots[-1]
    if clause.conditions or clause.reasons or last.mood is not slot.mood or not (last.chain and slot.chain):
        return False
    if slot.mood in LASTING and not slot.displayed and (last.is_relation or slot.is_relation):
        return False
    return not (slot.mood is SINCE and (slot.is_relation or last.is_relation)) and (
        last.math == slot.math or slot.lead in (",", "and", ", and")
    )


def _has_own_range(clauses: list[Clause]) -> bool:
    return any(clause.slots[0].mood in CONDITIONS for clause in clauses[:-1])


def _is_of_last_row(clause: Clause, condition: Slot) -> bool:
    """Side text holds in its own chain, unless it is the range of an index or punctuation joins the rows."""
    *earlier, row = clause.slots
    if not (earlier and row.mood is CLAIM and condition.mood in CONDITIONS and condition.math == row.math):
        return False
    sides = [side for slot in earlier for side in slot.sides]
    running = frozenset[str]().union(*map(shapes.indices, sides), *map(shapes.arguments, sides))
    is_apart = bool(row.chain and row.chain.starts_row) and not row.lead
    return is_apart and all(running.isdisjoint(x.free) for x in condition.sides)


def _split(clauses: list[Clause]) -> Clause:
    """In "for x > 1, A and B for x > 0" the second range is that of B alone."""
    slots = clauses[-1].slots
    own = [slot for slot in slots if slot.math == slots[-1].math]
    if len(own) < len(slots):
        clauses[-1].slots = slots[: -len(own)]
        clauses.append(Clause(own))
    return clauses[-1]


def _with_both_ways(slots: list[Slot]) -> list[Slot]:
    """Each side of an equivalence as a claim, with the other as its condition."""
    found: list[Slot] = []
    for last, slot in zip([None, *slots], slots, strict=False):
        if last and re.search(f"{BOTH_WAYS}$", slot.lead) and last.is_relation and slot.is_relation:
            found = found[:-1] if found[-1] is last else found
            for claim, condition in ((slot, last), (last, slot)):
                found.append(replace(claim, mood=CLAIM, math=-len(found) - 2, lead=";", concluded=True))
                found.append(
                    replace(condition, mood=IF, cue="if", joined=False, nested=False, displayed=False)
                )
        else:
            found.append(slot)
    return found
