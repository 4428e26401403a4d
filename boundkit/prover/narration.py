"""A checked certificate in words. Nothing here bears on the verdict."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import takewhile
from typing import Any

from boundkit.kernel.certificate import Checked, Inference, unfolding
from boundkit.kernel.context import Context
from boundkit.kernel.faults import Rejected
from boundkit.kernel.fields import as_any
from boundkit.kernel.goals import Goal
from boundkit.kernel.language import terms
from boundkit.kernel.language.elaboration import is_existence
from boundkit.kernel.language.probability import ALL_MEANS
from boundkit.kernel.language.spaces import PROPERTIES
from boundkit.kernel.language.terms import Term
from boundkit.prover import catalogue
from boundkit.prover.law_tables import falsity, tables_of
from boundkit.prover.sentences import AT_EACH_POINT, CLOSINGS, LIMIT_LEMMAS, PRINCIPLES, SENTENCES
from boundkit.prover.written_form import WrittenForm, balanced, outcomes_in
from boundkit.prover.written_point import point_texts, statements_of

EXACT = "exact arithmetic (FLINT)"
BALLS = "ball arithmetic (FLINT)"
Z3 = "z3 on polynomial problems"
NO_EXAMPLE = "no example shows that the hypotheses can hold together, though z3 found no conflict"
_ROUTINE = {"goal", "have", "arithmetic", "congruence", "combine", "rewrite", "substitute", "logs"}.union(
    ("cases", "split", "branch", "instance", "deny", "obtain", "witness", "lemma", "classical")
)
_ON_RANGES = {"termwise", "cut_range", "reindex", "induction"}
_TAKEN_TO_EXIST = ALL_MEANS | terms.EXTREMES
_NAMED = {"AsFunction", "Norm", "Inner", "call", "Sum"}  # a lemma's letter for one of these is explained
type Part = str | Term
type Line = tuple[int, str, list[Part]]


def report(certificate: dict[str, Any], checked: Checked) -> dict[str, Any]:
    refuted = checked.verdict == "refuted"
    caveat = "" if checked.has_example else NO_EXAMPLE
    dimension = certificate.get("dimension", 1) if certificate.get("vectors") else None
    reason = falsity(point_texts(certificate), tables_of(certificate), dimension) if refuted else caveat
    lines: list[Line] = [(0, "point", [f"The claim is {reason}."])] if refuted else []
    if inferences := checked.at_point if refuted else checked.proof:
        lines += _without_repeats(_tell(_with_sources(_with_theorems(inferences), certificate), 0)) or [
            _by_the_facts(inferences[0].goal, 0)
        ]
    form = _form(certificate, inferences, lines)
    lines = [*_preface(certificate, form, lines), *lines]
    return {
        "certificate": certificate,
        "reason": " ".join(reason.split()),
        "steps": [(depth, rule, _written(parts, form)) for depth, rule, parts in lines],
        "definitions": [
            f"{entry['function']} := {entry['value']}"
            for place, entry in enumerate(certificate.get("definitions", ()))
            if place in checked.definitions
        ],
        "trusted": trusted(checked, certificate.get("lemmas", ())),
    }


def _preface(certificate: Mapping[str, Any], form: WrittenForm, lines: list[Line]) -> Iterator[Line]:
    """What the proof brings in that the claim has not."""
    if not (form.sets or form.gradients):
        return
    used = {name for _, _, parts in lines for part in parts if isinstance(part, Term) for name in part.free}
    if form.sets:
        counts = any(rule in _ON_RANGES for _, rule, _ in lines)
        yield from ((0, "goal", _say(words, **fields)) for words, fields in form.sets.preface(used, counts))
    is_written = any(
        word in text
        for word in ("Gradient", "Derivative", "Smooth")
        for text in (certificate["claim"], *certificate["assuming"])
    )
    if used & form.gradients.keys() and not is_written:
        yield (
            0,
            "goal",
            ["Where a convex or concave function has no gradient, a sub- or supergradient stands for it."],
        )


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
        found += [PRINCIPLES[step["rule"]]] if step["rule"] in PRINCIPLES else []
        found += [step["name"]] if step["rule"] == "classical" else []
        if step["rule"] in ("limit", "series"):
            words = re.findall(r"\w+", step.get("partial", step["term"]))
            found += [name for op, name in LIMIT_LEMMAS.items() if op in words]
    return list(dict.fromkeys(found))


def _say(sentence: str, **fields: Any) -> list[Part]:
    """Words and terms in turn."""
    pieces = re.split(r"\{(\w+)\}", sentence)
    return [_parsed(fields[piece]) if place % 2 else piece for place, piece in enumerate(pieces)]


def _parsed(field: Part) -> Part:
    with suppress(Rejected):
        return as_any(field) if isinstance(field, str) else field
    return field  # it has a predicate, which only its certificate declares


def _written(parts: list[Part], form: WrittenForm) -> list[str]:
    """As text. That a mean equals itself is the kernel's way to say that it exists."""
    found, after = [], ""
    for part in parts:
        if isinstance(part, str):
            found.append(after + part)
            after = ""
            continue
        facts = terms.conjuncts(part)
        telling = [fact for fact in facts if not is_existence(fact)]
        if telling:
            found.append(form.text(part if telling == facts else terms.conjunction(*telling)))
        else:
            means = [
                next(p for p in reversed([*terms.subterms(fact)]) if p.op in _TAKEN_TO_EXIST)
                for fact in facts
            ]
            found += [piece for mean in means for piece in (" and ", form.text(mean))][1:]
            after = " exist" if means[1:] else " exists"
    return found


def _form(certificate: Mapping[str, Any], inferences: list[Inference], lines: list[Line]) -> WrittenForm:
    if not certificate.get("random") and not certificate.get("events"):
        return WrittenForm(certificate)
    keys = [
        (found.step, "variable" if found.step["rule"] == "outcome" else "outcome") for found in inferences
    ]
    named = {as_any(step[key]).name for step, key in keys if key in step}
    shown = [part for _, _, parts in lines for part in parts if isinstance(part, Term)]
    return WrittenForm(certificate, named | outcomes_in(shown))


def _with_theorems(inferences: list[Inference]) -> list[Inference]:
    """A step that takes a stored theorem as its lemma has that one's name as its `theorem`."""
    names = catalogue.places_in(found.step for found in inferences)
    return [
        replace(found, step={**found.step, "theorem": names[place]}) if place in names else found
        for place, found in enumerate(inferences)
    ]


def _with_sources(inferences: list[Inference], certificate: Mapping[str, Any]) -> Iterator[Inference]:
    """Each instance of an assumption such as Convex(f) has that as its `source`."""
    sources: dict[str, Term] = {}
    if certificate.get("functions") and not certificate.get("definitions"):
        written = statements_of(certificate)
        for said, meant in zip(written[1:], unfolding(certificate).statements[1:], strict=False):
            if not said.ops.isdisjoint(PROPERTIES):
                sources |= {part.text: said for part in terms.conjuncts(meant)}
    for found in inferences:
        fact = {"instance": "fact", "branch": "choice"}.get(found.step["rule"]) if sources else None
        if fact and (source := sources.get(str(_parsed(found.step[fact])))):
            sources |= {part.text: source for part in terms.conjuncts(found.subgoals[-1].latest)}
            yield replace(found, step={**found.step, "source": source})
        else:
            yield found


def _tell(inferences: Iterator[Inference], depth: int) -> list[Line]:
    """The lines for one goal, taking its steps from the front of `inferences`."""
    lines: list[Line] = []
    said: set[tuple[Part | int, ...]] = set()
    for found in inferences:
        rule, goal = found.step["rule"], found.goal
        if rule in ("defined", "outcome"):
            continue
        if rule in ("arithmetic", "congruence") and (_is_known(goal) or is_existence(goal.claim)):
            return lines
        if rule not in SENTENCES:
            parts: list[Line] = []
            for subgoal, label in zip(found.subgoals, _labels(found), strict=True):
                parts += _subproof(inferences, depth + 1, goal, subgoal, label)
            return (
                lines
                if rule == "split" and not parts
                else [*lines, (depth, rule, _conclusion(found)), *parts]
            )
        told = _advance(found, inferences, depth)
        if (
            rule == "branch"
            and told
            and lines
            and _is_guarded_instance(lines[-1], depth, found.step["choice"])
        ):
            said.discard(_key(lines[-1]))
            told = [(depth, "instance", [*lines.pop()[2][:-2], *told[0][2][-2:]])]
        if told and _key(told[0]) not in said:
            lines += told
            said.update(map(_key, told))
    return lines


def _key(line: Line) -> tuple[Part | int, ...]:
    return line[0], line[1], *line[2]


def _is_guarded_instance(line: Line, depth: int, choice: str) -> bool:
    """Such a line is better told with what its guard gives."""
    gained = line[2][-2] if line[:2] == (depth, "instance") else ""
    return isinstance(gained, Term) and gained.op == "ITE" and gained.text == str(_parsed(choice))


def _without_repeats(lines: list[Line]) -> list[Line]:
    """A fact or a lemma that is shown again in the very same way is only recalled."""
    kept, seen, place = [], set(), 0
    while place < len(lines):
        depth, rule, parts = lines[place]
        is_lemma = str(parts[0]).startswith("Lemma")
        below = list(_below(lines, place)) if rule == "have" or is_lemma else []
        block = (*parts, *((level - depth, *words) for level, _, words in below))
        is_repeat = block in seen and len(below) > 1
        recalled: list[Part] = ["Lemma: as before."] if is_lemma else ["As before, ", *parts[1:]]
        kept.append((depth, rule, recalled if is_repeat else parts))
        seen.add(block)
        place += 1 + is_repeat * len(below)
    return kept


def _below(lines: list[Line], place: int) -> Iterator[Line]:
    return takewhile(
        lambda line: line[0] > lines[place][0], map(lines.__getitem__, range(place + 1, len(lines)))
    )


def _advance(found: Inference, inferences: Iterator[Inference], depth: int) -> list[Line]:
    """The lines for a step that goes on with its last subgoal, and for the subgoals before that one."""
    rule, goal, (*sides, rest) = found.step["rule"], found.goal, found.subgoals
    is_stored = "theorem" in found.step
    if rule == "lemma" and not found.step["values"] and not is_stored:
        # Such a lemma only sets some facts aside, so its proof can stand in its place.
        if sides[0].claim is goal.claim:
            proof, premises = _tell(inferences, depth), _tell(inferences, depth)
            return premises * (len(premises) > 1) + proof
        if _is_known(sides[1]):
            proof, _ = _tell(inferences, depth + 1), _tell(inferences, depth)
            return _from_facts(sides[0], proof, depth)
    before, after = _shown(goal.claim, goal), _shown(rest.claim, rest)
    if rule == "combine" and _is_known(rest):
        return [(depth, rule, _say("This gives {claim}.", claim=before))]
    if rule == "combine" and before is after:
        return []
    if (rule == "instance" and rest.latest.op == "ForAllReal") or (
        rule in ("instance", "branch") and is_existence(rest.latest)
    ):
        return []  # the next step goes on with it
    proofs: list[Line] = []
    for place, side in enumerate(sides):
        outer, label = (None, "Lemma") if rule == "lemma" and not place else (goal, "")
        proof = _subproof(inferences, depth + 1, outer, side, label)
        if is_stored and not place:  # it is stated, and its proof is left to the certificate
            proof = _statement_of(side, depth + 1)
        is_aside = rule in AT_EACH_POINT or (rule == "lemma" and place == 1)  # a lemma's assumptions
        proofs += [] if is_aside and _is_routine(proof) else proof
    if rule == "have" and is_existence(rest.latest) and _is_routine(proofs):
        return []
    if rule == "have" and _is_cauchy_schwarz(rest.latest, proofs):
        return [
            (depth, rule, _say("As no square has a negative mean, {new} (Cauchy-Schwarz).", new=rest.latest))
        ]
    if rule == "have" and proofs and (proofs[0][1] in CLOSINGS or is_existence(rest.latest)):
        return [(level - 1, own, parts) for level, own, parts in proofs]  # it states the fact itself
    sentence = _sentence(found, is_routine=not proofs)
    fields = {"new": _shown(rest.latest, replace(rest, defined=True)), "claim": after} | dict(found.step)
    if sides:
        fields["first"] = sides[0].claim
    if rule == "average":
        fields |= {"first": balanced(sides[0].claim), "new": balanced(rest.latest)}
    if rule == "lemma":
        sentence, fields = _with_functions(sentence, fields, sides[0].claim)
    return [(depth, rule, _say(sentence, **fields)), *proofs]


def _statement_of(theorem: Goal, depth: int) -> list[Line]:
    facts = [fact for fact in theorem.assumed if not is_existence(fact)]
    words = "It says that {claim}" + (", where {facts}." if facts else ".")
    return [(depth, "goal", _say(words, claim=theorem.claim, facts=terms.conjunction(*facts)))]


def _from_facts(lemma: Goal, proof: list[Line], depth: int) -> list[Line]:
    facts = [fact for fact in lemma.assumed if not is_existence(fact)]
    words = "Since {facts}, {new}." if facts else "We show {new}."
    line = depth, "lemma", _say(words, facts=terms.conjunction(*facts), new=lemma.claim)
    return [line, *([] if [rule for _, rule, _ in proof] == ["arithmetic"] else proof)]


def _is_cauchy_schwarz(fact: Term, proof: list[Line]) -> bool:
    """Its usual proof averages four squares, which are long and say little."""
    relation = fact.args[0].args[0] if fact.op == "AlmostAll" else fact
    has_its_form = relation.op == "<=" and [side.op for side in relation.args] == ["**", "*"]
    return has_its_form and [rule for _, rule, _ in proof] == [*["average"] * 4, "arithmetic"]


def _is_routine(proof: list[Line]) -> bool:
    return all(rule in _ROUTINE for _, rule, _ in proof)


def _sentence(found: Inference, is_routine: bool) -> str:
    step, sentence = found.step, SENTENCES[found.step["rule"]]
    match step["rule"]:
        case "classical":
            return sentence.replace(
                "NAME", f"{'By' if step['name'][:3] == 'the' else 'Since'} {step['name']}"
            )
        case "lemma" if "theorem" in step:
            return sentence.replace(
                "lemma that follows", f"theorem {step['theorem']}, proved in the certificate"
            )
        case "use":
            return sentence.replace("NUMBER", str(step["lemma"]))
        case "instance" | "branch" if "source" in step:
            return "Since {source}, {new}."
        case "instance" if any(fact.op == "ForAllReal" for fact in found.goal.context.facts):
            return "At these values, {new}."
        case "average" if step["compare"] == "Eq" and is_routine and _is_identity(found.subgoals[0]):
            return SENTENCES["average_sum"]
        case "average" if step["given"] is not None:
            return sentence.replace("means", "means given {given}")
    return sentence


def _is_identity(goal: Goal) -> bool:
    """Whether the sides of an almost sure equation are one polynomial."""
    equation = goal.claim.args[0].args[0] if goal.claim.op == "AlmostAll" else goal.claim
    with suppress(Rejected):
        return not goal.context.algebra.normal(equation.args[0] - equation.args[1]).scale
    return False


def _with_functions(sentence: str, fields: dict[str, Any], general: Term) -> tuple[str, dict[str, Any]]:
    """The plain numbers that a lemma is used at can be seen in what it gives. Other values often cannot."""
    words = []
    for place, pair in enumerate(fields["values"].items()):
        head, value = map(_parsed, pair)
        if (
            isinstance(head, Term)
            and isinstance(value, Term)
            and head is not value
            and head.name in general.free
        ):
            fields = fields | {f"head{place}": head, f"value{place}": value}
            words += [f"{{value{place}}} for {{head{place}}}"] * bool(head.args or value.ops & _NAMED)
    return sentence.replace(
        ", {new}", f", with {' and '.join(words)}, {{new}}"
    ) if words else sentence, fields


def _conclusion(found: Inference) -> list[Part]:
    ranges = found.step.get("ranges", {}).items()
    box = " & ".join(f"And({low} <= {name}, {name} <= {high})" for name, (low, high) in ranges) or "0 <= 0"
    fields = dict(found.step) | {"claim": _shown(found.goal.claim, found.goal), "box": box}
    plain = "We show {claim}."
    return _say(plain if _is_for_each(found) else CLOSINGS.get(found.step["rule"], plain), **fields)


def _is_for_each(found: Inference) -> bool:
    claim = found.goal.claim
    return found.step["rule"] == "split" and (
        claim.op == "ForAll" or (claim.op == "ITE" and claim.args[2] is terms.TRUE)
    )


def _is_known(goal: Goal) -> bool:
    """Whether each part of the claim is a fact already, or compares 0 with itself."""
    return all(
        part in goal.context.facts
        or part.text in _near(goal, part).texts
        or (part.op in ("<=", "Eq", ">=") and set(part.args) == {terms.ZERO})
        for part in terms.conjuncts(goal.claim)
    )


def _near(goal: Goal, statement: Term) -> Context:
    """Of many facts only a few, so that a long proof is told in time in step with its length."""
    return next(goal.context.narrowed(statement), goal.context)


def _shown(statement: Term, goal: Goal) -> Term:
    """A relation with each side in normal form, where that is much shorter than a raw substitution."""

    def tidy(side: Term) -> Term:
        with suppress(Rejected):
            normal = _near(goal, statement).algebra.normal(side).term
            return normal if len(normal.text) < 0.7 * len(side.text) else side
        return side

    if statement.op not in terms.RELATIONS or not goal.defined:
        return statement
    shorter = terms.rebuild(statement, tidy)
    return statement if shorter.args[0] is shorter.args[1] else shorter


def _labels(found: Inference) -> list[str]:
    if found.step["rule"] == "induction":
        return ["Base", "The smaller case is allowed", "Step"]
    if found.step["rule"] not in ("cases", "split") or _is_for_each(found):
        return [""] * len(found.subgoals)
    return ["Case" if found.step["rule"] == "cases" else "Part"] * len(found.subgoals)


def _subproof(
    inferences: Iterator[Inference], depth: int, outer: Goal | None, goal: Goal, label: str
) -> list[Line]:
    old = outer.assumed if outer else ()
    shared = len(old) if goal.assumed[: len(old)] == old else 0
    new = [fact for fact in goal.assumed[shared:] if fact not in old]
    if not new and not label:
        return _tell(inferences, depth)
    lines = (proof := _tell(inferences, depth + 1)) or [_by_the_facts(goal, depth + 1)]
    if (label.startswith("The smaller") and _is_routine(lines)) or (
        not proof and (label == "Part" or goal.claim is terms.TRUE)
    ):
        return []
    words = (f"{label}, where " if label else "Where ") + "{facts}:" if new else f"{label}:"
    return [(depth, "goal", _say(words, facts=terms.conjunction(*new))), *lines]


def _by_the_facts(goal: Goal, depth: int) -> Line:
    return depth, "arithmetic", _say("{claim} is given.", claim=goal.claim)
