"""One step with all that bears on it: options, comments, definitions, side text and the sentences nearby."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from boundkit.derive.tex.definitions import Definition, Definitions, is_definition
from boundkit.derive.tex.doubts import about_a_name
from boundkit.derive.tex.problems import Problem, domain, is_whole, pose, replaced, stem
from boundkit.derive.tex.prose import Fact
from boundkit.derive.tex.remarks import Remark
from boundkit.derive.tex.report import CheckedStep
from boundkit.derive.tex.settings import Settings
from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import Term
from boundkit.notation.latex.quantities import is_quantity, known_of

_ITERATES = ("u", "v", "w", "x", "y", "z", "theta")
_INDEX = terms.variable("n")
_HARMONIC = Term("Eq", Term("entry", _INDEX, name="H"), Term("harmonic", _INDEX))


@dataclass(frozen=True)
class Reading:
    """A step under some of what the paper says."""

    claim: Term  # with its definitions written out
    problem: Problem
    definitions: tuple[str, ...]
    obscure: dict[str, str]  # the names whose values are not free, each with the reason

    @property
    def assumed(self) -> list[Term]:
        """Without what goes without saying, such as that a norm is not negative."""
        evident = known_of(self.problem.claim)
        return [part for part in self.problem.assumptions if part not in evident]


@dataclass
class Question:
    """A step that was read. With a doubt, a counterexample would not show the paper wrong."""

    step: CheckedStep
    firm: Reading
    near: Reading  # with only the last word on each symbol, in case the earlier ones contradict it
    loose: Reading  # with all that may hold
    doubt: str


def ask(
    step: CheckedStep,
    claim: Term,
    settings: Settings,
    remarks: list[Remark],
    sure: list[Fact],
    possible: list[Fact],
    chain: list[Term],
) -> Question:
    stated = [] if any(remark.voids for remark in remarks) else remarks
    beside = _as_fact([remark for remark in stated if not remark.loose], step.line)
    possible = [
        *possible,
        *(_as_fact([remark], step.line) for remark in stated if remark.loose and remark.conditions),
    ]
    if "H" in claim.free and "H" not in _declared(settings):
        custom = [Fact("custom", (_HARMONIC,))]
        sure, possible = (
            (custom + sure, possible) if _has_reciprocal_sum([claim, *chain]) else (sure, custom + possible)
        )
    firm = _read(claim, settings, [*sure, beside], chain)
    latest = {fact.subjects: fact.place for fact in sure}
    recent = [fact for fact in sure if fact.place == latest[fact.subjects]]
    near = firm if recent == sure else _read(claim, settings, [*recent, beside], chain)
    names = claim.free | firm.problem.claim.free
    possible = [fact for fact in possible if _bears_on(fact, names)]
    loose = _read(claim, settings, [*possible, *sure, beside], chain) if possible else firm
    spoken_of = _stems([*settings.assumptions, *beside.conditions])
    linked = _stems(filter(_links, loose.problem.assumptions))
    doubts = [remark.doubt for remark in remarks] + [about_a_name(firm.claim, spoken_of, linked)]
    return Question(step, firm, near, loose, next(filter(None, doubts), ""))


def _as_fact(remarks: list[Remark], line: int) -> Fact:
    conditions = tuple(condition for remark in remarks for condition in remark.conditions)
    return Fact(f"line {line}", conditions, tuple(name for remark in remarks for name in remark.integers))


def _stems(assumptions: Iterable[Term]) -> frozenset[str]:
    names = {known for part in assumptions for name in part.free for known in (name, stem(name))}
    return frozenset(names | {name.partition("_")[0] for name in names})  # x_1 in an option is an entry of x


def _declared(settings: Settings) -> frozenset[str]:
    defined = (key[0] for key in settings.definitions.by_key)
    return settings.notation.variables.union(settings.notation.functions, defined)


def _has_reciprocal_sum(sides: list[Term]) -> bool:
    """Beside such a sum, H_n is surely a harmonic number."""
    sums = [part for side in sides for part in terms.subterms(side) if part.op == "Sum"]
    return any(
        part.op == "/" and total.args[1].name in part.args[1].free
        for total in sums
        for part in terms.subterms(total.args[0])
    )


def _links(assumption: Term) -> bool:
    return len({part.name for part in terms.subterms(assumption) if part.name} - _indices(assumption)) > 1


def _indices(term: Term) -> set[str]:
    return {name for part in terms.subterms(term) if part.name for arg in part.args for name in arg.free}


def _bears_on(fact: Fact, names: frozenset[str]) -> bool:
    """A condition that has a name of its own can be met by the choice of that name."""
    indices = set[str]().union(*map(_indices, fact.conditions))
    return fact.subjects - indices <= names


def _read(claim: Term, settings: Settings, facts: list[Fact], chain: list[Term]) -> Reading:
    definitions, conditions = Definitions(settings.definitions.by_key), []
    for fact in facts:
        for condition in fact.conditions:
            if is_definition(condition):
                definitions.add(Definition(condition.args[0], condition.args[1], fact.where))
            else:
                conditions.append(condition)
    used: list[Definition] = []
    expanded = definitions.expand(claim, used)
    integers = settings.integers.union(*(fact.integers for fact in facts))
    assumptions = [definitions.expand(part, []) for part in (*settings.assumptions, *conditions)]
    assumptions += _still_whole(used, integers) + known_of(expanded)
    problem = pose(expanded, assumptions, integers, chain)
    if settings.where_defined:
        problem = problem.assuming(part for part in domain(problem.claim) if part not in problem.assumptions)
    definitions_used = tuple(definition.text for definition in used)
    return Reading(
        expanded, problem, definitions_used, _obscure(expanded, problem, settings, facts, definitions)
    )


def _obscure(
    claim: Term, problem: Problem, settings: Settings, facts: list[Fact], definitions: Definitions
) -> dict[str, str]:
    """By the names that the prover sees, which are not all those of the claim."""
    reasons = {name: f"the value of {name} is not known" for name in claim.free if is_quantity(name)}
    values = [part for part in terms.subterms(claim) if part.name and part.args]
    for (op, name), count in Counter((value.op, value.name) for value in values).items():
        if op == "call" and name not in settings.notation.functions:
            reasons[name] = f"{name} is taken for a function, of which nothing is known"
        elif count > 1 and name not in problem.claim.free:
            reasons[name] = f"the values of {name} are taken to be unrelated"
    free = claim.free - settings.notation.variables - _stems(problem.assumptions) - set(problem.integers)
    if claim.op == "Eq":
        if "i" in free:
            reasons["i"] = "i may be the imaginary unit"
        for name in (claim.args[0].free ^ claim.args[1].free) & free:
            if re.fullmatch(r"[A-Za-z]+(hat|bar|tilde|star)", name):
                reasons[name] = f"{name} is on one side only, and may have been put in by its definition"
    reasons |= _doubtful_superscripts(claim, settings, free)
    for fact in facts:
        reasons |= {name: f"what {fact.where} says of {name} is not read" for name in fact.vague}
    for found in definitions.unresolved_in(claim):
        reasons[found.subject.name] = f"the definition of {found.subject.name} at {found.where} is not used"
    found_for = {name: reasons.get(name) or reasons.get(stem(name)) for name in sorted(problem.claim.free)}
    return {name: reason for name, reason in found_for.items() if reason}


def _doubtful_superscripts(claim: Term, settings: Settings, free: frozenset[str]) -> dict[str, str]:
    """The names in what was read as a power, but may be an index or a transpose."""
    reasons = {}
    powers = [part.args for part in terms.subterms(claim) if part.op == "**"]
    undeclared = claim.free - settings.notation.variables - _stems(settings.assumptions)
    unraised = replaced(claim, {Term("**", *power): terms.ONE for power in powers}).free
    for base, exponent in powers:
        iterate = base.name in _ITERATES and base.name not in unraised and exponent.free in ({"k"}, {"t"})
        if base.op == "variable" and base.name in undeclared and (iterate or exponent.text in ("0", "1")):
            reasons[base.name] = f"the superscripts of {base.name} may be indices"
    raised = [base for base, exponent in powers if exponent.name == "T"]
    if "T" in free and any(base.free and all(map(str.isupper, base.free)) for base in raised):
        reasons["T"] = "^T may be a transpose"
    return reasons


def _still_whole(used: list[Definition], integers: set[str]) -> list[Term]:
    """An integer that is defined as n/2 says that n is even."""
    bodies = [d.body for d in used if d.body and d.subject.op == "variable" and d.subject.name in integers]
    return [
        terms.relation(Term("floor", body), "Eq", body) for body in bodies if not is_whole(body, integers)
    ]
