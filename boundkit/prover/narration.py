"""A checked certificate in words. Nothing here bears on the verdict."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from fractions import Fraction
from typing import Any

from boundkit.kernel.certificate import Checked, Inference
from boundkit.kernel.faults import Rejected
from boundkit.kernel.fields import as_any
from boundkit.kernel.goals import Goal
from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import Term

EXACT = "exact arithmetic (FLINT)"
BALLS = "ball arithmetic (FLINT)"
Z3 = "z3 on polynomial problems"
NO_EXAMPLE = "no example shows that the hypotheses can hold together, though z3 found no conflict"
_PRINCIPLES = {
    "congruence": "z3 on problems with unknown functions",
    "define": "definition by recursion",
    "induction": "induction",
    "monotone": "the mean value theorem",
    "limit": "Taylor's theorem",
    "series": "Taylor's theorem",
}
_LIMIT_LEMMAS = {"factorial": "Stirling's limit", "harmonic": "Euler's limits for harmonic numbers"}
# These rules add a fact and go on with the same claim, as their last subgoal.
_SENTENCES = {
    "have": "We show {fact}.",
    "instance": "By {fact}, {new}.",
    "lemma": "By the lemma that follows, {new}.",
    "classical": "Since NAME, {new}.",
    "monotone": "By the mean value theorem for {function} in {variable}, from {start} to {end}: {new}.",
    "termwise": "Adding up over {index} from {low} to {high} gives {new}.",
    "cut_range": "Cutting the range, {new}.",
    "reindex": "Changing the index, {new}.",
    "exchange": "Exchanging the sums, {new}.",
    "limit": "As {index} grows, {term} has a limit, so {new}.",
    "series": "The partial sums converge, and {new}.",
    "combine": "It is enough that {claim}.",
    "rewrite": "Write {new} for {old}.",
    "logs": "Taking logs, we need {claim}.",
    "substitute": "Put {variable} = {value}.",
    "introduce": "Take any {variable}.",
    "witness": "Choosing {value}, we need {claim}.",
    "obtain": "There is a {variable} with {new}.",
    "branch": "Here the condition decides: {new}.",
    "use": "By lemma NUMBER, {new}.",
    "define": "Define {new}.",
}
_HALF = terms.number(Fraction(1, 2))
Line = tuple[int, str, list[str]]


def report(certificate: dict[str, Any], checked: Checked) -> dict[str, Any]:
    point = ", ".join(f"{name} = {value}" for name, value in (certificate["point"] or {}).items())
    refuted = checked.verdict == "refuted"
    caveat = "" if checked.has_example else NO_EXAMPLE
    reason = (f"false at {point}" if point else "false") if refuted else caveat
    lines: list[Line] = [(0, "point", [f"The claim is {reason}."])] if refuted else []
    if inferences := checked.at_point if refuted else checked.proof:
        lines += _tell(iter(inferences), 0) or [_by_the_facts(inferences[0].goal, 0)]
    return {
        "certificate": certificate,
        "reason": " ".join(reason.split()),
        "steps": lines,
        "definitions": [
            f"{entry['function']} := {entry['value']}"
            for place, entry in enumerate(certificate.get("definitions", ()))
            if place in checked.definitions
        ],
        "trusted": trusted(checked, certificate.get("lemmas", ())),
    }


def trusted(checked: Checked, lemmas: Iterable[Mapping[str, Any]]) -> list[str]:
    steps = [inference.step for inference in checked.at_point + checked.proof]
    steps += [step for lemma in lemmas for step in lemma["steps"]]
    found = [
        EXACT,
        BALLS,
        *[Z3] * bool(steps),
        *["that the hypotheses can hold together"] * (not checked.has_example),
    ]
    for step in steps:
        found += [_PRINCIPLES[step["rule"]]] if step["rule"] in _PRINCIPLES else []
        found += [step["name"]] if step["rule"] == "classical" else []
        if step["rule"] in ("limit", "series"):
            words = re.findall(r"\w+", step.get("partial", step["term"]))
            found += [name for op, name in _LIMIT_LEMMAS.items() if op in words]
    return list(dict.fromkeys(found))


def _say(sentence: str, **fields: Any) -> list[str]:
    pieces = re.split(r"\{(\w+)\}", sentence)
    return [_written(fields[piece]) if place % 2 else piece for place, piece in enumerate(pieces)]


def _written(field: Term | str) -> str:
    """Claim text as a person would write it."""
    if isinstance(field, str):
        with suppress(Rejected):
            return _written(as_any(field))
        return field  # it has a predicate, which only its certificate declares
    if field.op == "ITE" and field.args[2] is terms.TRUE:
        return f"Implies({_written(field.args[0])}, {_written(field.args[1])})"
    if field.op not in ("And", "Or"):
        return _familiar(field).text
    parts = (f"({_written(part)})" if part.op in ("And", "Or") else _written(part) for part in field.args)
    return f" {field.op.lower()} ".join(parts)


def _familiar(term: Term) -> Term:
    """Undo what normal forms do to powers and roots, and leave out factors of 1."""
    term = terms.rebuild(term, _familiar)
    if term.op == "exp" and term.args[0].op == "*":
        factors = term.args[0].args
        for log in [factor for factor in factors if factor.op == "log" and len(factor.args) == 1][-1:]:
            place = factors.index(log)
            return log.args[0] ** terms.multiply(*factors[:place], *factors[place + 1 :])
    if term.op == "**" and term.args[1] is _HALF:
        return Term("sqrt", term.args[0])
    if term.op == "*":
        return -terms.multiply(*term.args[1:]) if term.args[0] is -terms.ONE else terms.multiply(*term.args)
    return term


def _tell(inferences: Iterator[Inference], depth: int) -> list[Line]:
    """The lines for one goal, taking its steps from the front of `inferences`."""
    lines: list[Line] = []
    for found in inferences:
        rule, goal = found.step["rule"], found.goal
        if rule == "defined":
            continue
        if rule in ("arithmetic", "congruence") and _is_known(goal):
            return lines
        if rule not in _SENTENCES:
            lines.append((depth, rule, _conclusion(found)))
            for subgoal, label in zip(found.subgoals, _labels(found), strict=True):
                lines += _subproof(inferences, depth + 1, goal, subgoal, label)
            return lines
        lines += _advance(found, inferences, depth)
    return lines


def _advance(found: Inference, inferences: Iterator[Inference], depth: int) -> list[Line]:
    """The lines for a step that goes on with its last subgoal, and for the subgoals before that one."""
    rule, goal, (*sides, rest) = found.step["rule"], found.goal, found.subgoals
    if rule == "lemma" and not found.step["values"] and sides[0].claim is goal.claim:
        # Such a lemma only sets some facts aside, so its proof can stand in its place.
        proof, premises = _tell(inferences, depth), _tell(inferences, depth)
        return premises * (len(premises) > 1) + proof
    before, after = _shown(goal.claim, goal), _shown(rest.claim, rest)
    if rule == "combine" and _is_known(rest):
        return [(depth, rule, _say("This gives {claim}.", claim=before))]
    if rule == "combine" and before is after:
        return []
    name = found.step.get("name", "")
    sentence = _SENTENCES[rule].replace("Since NAME", f"By {name}" if name[:3] == "the" else f"Since {name}")
    sentence = sentence.replace("NUMBER", str(found.step.get("lemma")))
    if rule == "instance" and rest.latest.op == "ForAllReal":  # the next step goes on with it
        return []
    if rule == "instance" and any(fact.op == "ForAllReal" for fact in goal.context.facts):
        sentence = "At these values, {new}."
    lines = [
        (depth, rule, _say(sentence, **dict(found.step) | {"new": _shown(rest.latest, rest), "claim": after}))
    ]
    for place, side in enumerate(sides):
        outer, label = (None, "Lemma") if rule == "lemma" and not place else (goal, "")
        lines += _subproof(inferences, depth + 1, outer, side, label)
    return lines


def _conclusion(found: Inference) -> list[str]:
    step, claim = found.step, _shown(found.goal.claim, found.goal)
    match step["rule"]:
        case "arithmetic":
            return _say("{claim} follows by algebra.", claim=claim)
        case "congruence":
            return _say("{claim} follows, as equal arguments give equal values.", claim=claim)
        case "boxes":
            box = (f"And({low} <= {name}, {name} <= {high})" for name, (low, high) in step["ranges"].items())
            return _say(
                "{claim} holds by ball arithmetic on all of {box}.",
                claim=claim,
                box=" & ".join(box) or "0 <= 0",
            )
        case "induction":
            return _say("We show {claim} by induction on {measure}.", claim=claim, **step)
    return _say(f"We show {{claim}} {'by cases' if step['rule'] == 'cases' else 'in parts'}.", claim=claim)


def _is_known(goal: Goal) -> bool:
    """Whether each part of the claim is a fact already, or compares 0 with itself."""
    return all(
        part.text in goal.context.texts or (part.op in ("<=", "Eq", ">=") and set(part.args) == {terms.ZERO})
        for part in terms.conjuncts(goal.claim)
    )


def _shown(statement: Term, goal: Goal) -> Term:
    """A relation with each side in normal form, where that is much shorter than a raw substitution."""

    def tidy(side: Term) -> Term:
        with suppress(Rejected):
            normal = goal.context.algebra.normal(side).term
            return normal if len(normal.text) < 0.7 * len(side.text) else side
        return side

    if statement.op not in terms.RELATIONS or not goal.defined:
        return statement
    shorter = terms.rebuild(statement, tidy)
    return statement if shorter.args[0] is shorter.args[1] else shorter


def _labels(found: Inference) -> list[str]:
    if found.step["rule"] == "induction":
        return ["Base", "The smaller case is allowed", "Step"]
    return ["Case" if found.step["rule"] == "cases" else "Part"] * len(found.subgoals)


def _subproof(
    inferences: Iterator[Inference], depth: int, outer: Goal | None, goal: Goal, label: str
) -> list[Line]:
    new = [fact for fact in goal.assumed if outer is None or fact not in outer.assumed]
    if not new and not label:
        return _tell(inferences, depth)
    lines = _tell(inferences, depth + 1) or [_by_the_facts(goal, depth + 1)]
    if label.startswith("The smaller") and len(lines) == 1:
        return []
    words = (f"{label}, where " if label else "Where ") + "{facts}:" if new else f"{label}:"
    return [(depth, "goal", _say(words, facts=terms.conjunction(*new))), *lines]


def _by_the_facts(goal: Goal, depth: int) -> Line:
    return depth, "arithmetic", _say("{claim} is given.", claim=goal.claim)
