"""One step with all that bears on it: options, comments, definitions, side text and the sentences nearby."""

from dataclasses import dataclass, field
from functools import partial

from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import Term
from boundkit.kernel.reading.indices import bound_names
from boundkit.notation.latex.quantities import known_of
from boundkit.paper.definitions import Definition, Definitions, is_definition
from boundkit.paper.doubts import about_a_name, obscure_names
from boundkit.paper.indices import RUNNING_LETTERS, Sentence, indices_of
from boundkit.paper.letter_ranges import Limits
from boundkit.paper.problems import (
    Problem,
    beyond_the_prover,
    counting_names,
    domain,
    is_whole,
    of_every_entry,
    pose,
    replaced,
    stems,
)
from boundkit.paper.prose import Fact
from boundkit.paper.remarks import Remark
from boundkit.paper.report import CheckedStep, shown
from boundkit.paper.settings import Settings
from boundkit.paper.sorts import Sorts

_INDEX = terms.variable("n")
_HARMONIC = Term("Eq", Term("entry", _INDEX, name="H"), Term("harmonic", _INDEX))


@dataclass(frozen=True)
class Reading:
    """A step under some of what the paper says."""

    claim: Term  # with its definitions written out
    problem: Problem
    definitions: tuple[str, ...]
    obscure: dict[str, str]  # the names whose values are not free, each with the reason
    needs: Problem | None  # that its definitions are given where it uses them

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
    base_is_open: bool = False  # it has a \log, and the paper does not give the base
    limits: Limits = field(default_factory=Limits)
    formulas_before: int = 0  # how many of those the `limits` had taken in


def ask(
    step: CheckedStep,
    claim: Term,
    settings: Settings,
    remarks: list[Remark],
    sure: list[Fact],
    possible: list[Fact],
    chain: list[Term],
    sorts: Sorts,
) -> Question:
    stated = [] if any(remark.voids for remark in remarks) else remarks
    beside = as_fact([remark for remark in stated if not remark.loose], f"line {step.line}")
    possible = [
        *possible,
        *(as_fact([remark], beside.where) for remark in stated if remark.loose and remark.conditions),
    ]
    if "H" in claim.free and "H" not in _declared(settings):
        custom = [Fact("custom", (_HARMONIC,))]
        sure, possible = (
            (custom + sure, possible) if _has_reciprocal_sum([claim, *chain]) else (sure, custom + possible)
        )
    firm = _read(claim, settings, [*sure, beside], chain, sorts)
    latest = {fact.subjects: fact.place for fact in sure}
    recent = [fact for fact in sure if fact.place == latest[fact.subjects]]
    near = firm if recent == sure else _read(claim, settings, [*recent, beside], chain, sorts)
    names = claim.free | firm.problem.claim.free
    possible = [fact for fact in possible if _bears_on(fact, names)]
    loose = _read(claim, settings, [*possible, *sure, beside], chain, sorts) if possible else firm
    spoken_of = stems([*settings.assumptions, *beside.conditions])
    linked = stems(filter(_links, loose.problem.assumptions))
    doubts = [remark.doubt for remark in remarks] + [about_a_name(firm.claim, spoken_of, linked)]
    return Question(step, firm, near, loose, next(filter(None, doubts), ""))


def as_fact(remarks: list[Remark], where: str) -> Fact:
    conditions = tuple(condition for remark in remarks for condition in remark.conditions)
    sentence = Sentence(qualified=any(remark.doubt for remark in remarks))
    sentence.add_limits(conditions)
    if not sentence.qualified:
        sentence.universal.update(
            RUNNING_LETTERS.intersection(name for c in sentence.limits for name in c.free)
        )
    return Fact(where, conditions, tuple(name for r in remarks for name in r.integers), sentence=sentence)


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
    return (
        len(
            {part.name for part in terms.subterms(assumption) if part.name}
            - indices_of(assumption)
            - bound_names([assumption])
        )
        > 1
    )


def _bears_on(fact: Fact, names: frozenset[str]) -> bool:
    """A condition that has a name of its own can be met by the choice of that name."""
    indices = set[str]().union(*map(indices_of, fact.conditions))
    return fact.subjects - indices <= names


def _read(claim: Term, settings: Settings, facts: list[Fact], chain: list[Term], sorts: Sorts) -> Reading:
    definitions, conditions = Definitions(settings.definitions.by_key), []
    for fact in facts:
        for condition in fact.conditions:
            if is_definition(condition):
                definitions.add(fact.definition(condition))
            else:
                conditions.append((condition, fact))
    used: list[Definition] = []
    expanded = definitions.expand(claim, used)
    integers = settings.integers.union(*(fact.integers for fact in facts))
    limits = [end.free for part in terms.subterms(claim) if part.op in terms.BINDERS for end in part.args[2:]]
    numbers = settings.integers.union(settings.notation.variables, *limits)
    for statement in (claim, expanded):
        if misuse := sorts.misuse(statement, numbers):
            raise misuse
    unclear = {name: f"what {fact.where} says of {name} is not read" for fact in facts for name in fact.vague}
    limited = [*unclear, *(name for fact in facts for name in fact.unbounded)]
    stated, whole = [], integers.union(counting_names(expanded)) - sorts.reals
    for condition, fact in conditions:
        written_out = definitions.expand(fact.sentence.closed(condition, expanded, whole), [])
        if condition.op in ("<", "<=") and condition.args[1] is terms.INFINITY:
            continue
        if beyond_the_prover(written_out) or sorts.misuse(condition, numbers) or definitions.needs(condition):
            unclear |= {name: f"what {fact.where} says of {name} is not used" for name in condition.free}
        else:
            stated.append(written_out)
            unclear |= {
                name: f"{fact.where} may say more of {name}" for name in _partly_known(written_out, expanded)
            }
    given = of_every_entry([definitions.expand(part, []) for part in settings.assumptions], expanded)
    frozen = [_frozen(part, expanded) for part in stated]
    assumptions = [
        *given,
        *(part for part in frozen if part is not terms.TRUE),
        *_still_whole(used, integers),
    ]
    assumptions += known_of(expanded)
    posed = partial(
        pose,
        assumptions=assumptions,
        integers=integers,
        chain=chain,
        reals=sorts.reals - integers,
        limited=limited,
    )
    problem = posed(expanded)
    if settings.where_defined:
        problem = problem.assuming(part for part in domain(problem.claim) if part not in problem.assumptions)
    needs = [definitions.expand(need, []) for need in definitions.needs(claim)]
    for found in definitions.unresolved_in(expanded):
        unclear[found.subject.name] = f"the definition of {found.subject.name} at {found.where} is not used"
    return Reading(
        expanded,
        problem,
        tuple(definition.text for definition in used),
        obscure_names(expanded, problem, settings, unclear),
        posed(terms.conjunction(*needs), chain=[claim, *chain]) if needs else None,
    )


def _frozen(assumption: Term, claim: Term) -> Term:
    """An entry at a fixed index that the claim does not have is one number. It must not pass for them all."""
    fixed = indices_of(assumption) - claim.free
    values = [part for part in terms.subterms(assumption) if part.name and indices_of(part) & fixed]
    bound = bound_names([assumption])
    if any(part.free & bound for part in values):
        return terms.TRUE
    return replaced(assumption, {part: terms.variable(shown(part).replace("`", "")) for part in values})


def _partly_known(assumption: Term, claim: Term) -> set[str]:
    """The families that the claim uses where the assumption, as it is read, may not reach."""
    own = set(terms.subterms(assumption))
    ends = [end for part in own if part.op == "ForAll" for end in part.args[2:]]
    everywhere = "Implies" not in assumption.ops and all(map(terms.is_infinite, ends))
    if everywhere and not indices_of(assumption):
        return set()
    families = {part.name for part in own if part.name and part.args}
    used = terms.subterms(claim, under_binders=bool(indices_of(assumption)))
    return {part.name for part in used if part.name in families and (part not in own or not everywhere)}


def _still_whole(used: list[Definition], integers: set[str]) -> list[Term]:
    """An integer that is defined as n/2 says that n is even."""
    bodies = [d.body for d in used if d.body and d.subject.op == "variable" and d.subject.name in integers]
    return [
        terms.relation(Term("floor", body), "Eq", body) for body in bodies if not is_whole(body, integers)
    ]
