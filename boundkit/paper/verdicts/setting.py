"""The question that a counterexample must answer: the step, under all that narrows its letters."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from boundkit.kernel.language import terms
from boundkit.kernel.language.declarations import KINDS
from boundkit.kernel.language.terms import Term
from boundkit.notation.meaning.lowering import question_of
from boundkit.notation.meaning.question import Question
from boundkit.notation.phrases import OTHER_RELATIONS
from boundkit.paper.argument.selection import bearing_on
from boundkit.paper.document.formulas import GIVEN, Formula, Premise, Role, twins_of
from boundkit.paper.verdicts.floats import Budget, Point
from boundkit.paper.verdicts.samples import Samples

_WORK = 200


def setting_of(formula: Formula, premises: Sequence[Premise]) -> Question:
    """Of the earlier steps it keeps those that say something new. Raises `InputError` if it is not read.

    The others would only keep the kernel from checking a point: it cannot see that two roots are equal.
    """
    links = twins_of(formula)
    premises = [x for x in premises if links.isdisjoint(x.sources)]
    own = bearing_on(formula, [x for x in premises if all(source.role in GIVEN for source in x.sources)])
    asserted = [phrase for phrase in bearing_on(formula, premises) if phrase not in own]
    whole = question_of(formula.phrase or terms.FALSE, [*own, *asserted], formula.context)
    given, earlier = (list(filter(None, x)) for x in (whole.premises[: len(own)], whole.premises[len(own) :]))
    given += _index_ranges(given, whole)
    # What is said of one variable with a known law is a fact about that law.
    lawful = [x.args[0].free for x in given if x.op == "Distributed" and x.args[0].op == "variable"]
    earlier = [x for x in earlier if x.free.intersection(whole.random) not in lawful]
    earlier = _without_loose(earlier, [whole.claim, *given], whole)
    samples = Samples(_linked(replace(whole, premises=tuple(given))))
    # No sample is true to a law, and a formula with nothing random in it needs none.
    fixed = tuple(x for x in given if x.free.isdisjoint(whole.random))
    sure = samples if len(fixed) == len(given) else Samples(_linked(replace(whole, premises=fixed)))
    new = (x for x in earlier if not _goes_without_saying(x, samples if x.free & {*whole.random} else sure))
    return _linked(replace(whole, premises=(*given, *new)))


def hides_a_limit(formula: Formula, premises: Sequence[Premise]) -> bool:
    r"""Whether a part with no theory limits one of its letters, so that any point would pass for meeting it.

    Such are x \perp y, x \in \{0, 1\}^n and x = \pm 1, and a vector's bound in another norm.
    """
    phrase = formula.phrase or terms.FALSE
    supposed = bearing_on(formula, list(filter(_may_limit, premises)))
    whole = question_of(phrase, supposed, formula.context)
    vectors = {letter for name, letter in whole.spellings if name in whole.vectors} & phrase.free
    return any(
        written.free & (phrase.free if _is_loose(written) else vectors)
        for written, read in zip(supposed, whole.premises, strict=False)
        if (_is_loose(written) or written.op in terms.RELATIONS) and (not read or read.free & whole.unknown)
    )


def _is_loose(statement: Term) -> bool:
    return statement.op in OTHER_RELATIONS or r"\pm" in statement.ops


def _may_limit(premise: Premise) -> bool:
    roles = GIVEN if _is_loose(premise.phrase) else [Role.HYPOTHESIS]
    return all(source.role in roles for source in premise.sources)


def _index_ranges(given: list[Term], question: Question) -> list[Term]:
    """Where a[i] > 0 for i up to n, a step about a[2] means that n is at least 2."""
    entries = {x for x in terms.subterms(question.claim) if x.op == "entry"}
    others = question.claim.free.difference(question.integers).union(question.functions)
    guarded = (x.args for x in given if x.op == "Implies" and x.args[0].free.isdisjoint(others))
    return [guard for guard, said in guarded if not entries.isdisjoint(terms.subterms(said))]


def with_ranges(question: Question, whole: Question) -> Question:
    """With all that the `whole` setting says of one of its letters alone."""
    own = question.claim.symbols
    ranges = (x for x in whole.assumptions if len(x.free) == 1 and x.symbols <= own)
    return _linked(replace(question, premises=(*question.premises, *ranges)))


def unfolded(question: Question) -> Question:
    """With the values that equations give to a function put in, so that the prover need not guess them."""
    for name in question.functions:
        values, guards, others = dict[Term, Term](), list[Term](), list[Term]()
        for part in filter(None, question.premises):
            *guard, equation = part.args if part.op == "Implies" else (part,)
            call, value = equation.args if equation.op == "Eq" else (part, part)
            if call.op == "call" and call.name == name and name not in value.free and call not in values:
                values[call] = value
                guards += guard if call in terms.subterms(question.claim) else []
            else:
                others.append(part)
        claim, *rest = (_put_in(values, part) for part in (question.claim, *others, *guards))
        if values and not any(name in part.free for part in (claim, *rest, *question.facts)):
            question = replace(question, claim=claim, premises=tuple(x for x in rest if _has_value(x)))
    return _linked(_without_memberships(question))


def _without_memberships(question: Question) -> Question:
    """A set that is only said to have some members has them at any point, so the prover need not find it."""
    parts = [x for whole in filter(None, question.premises) for x in terms.conjuncts(whole)]
    others = terms.conjunction(question.claim, *question.facts, *(x for x in parts if x.op != "In"))
    idle = set(question.sets) - others.free
    return replace(question, premises=tuple(x for x in parts if x.free.isdisjoint(idle)))


def _has_value(statement: Term) -> bool:
    """An author's h(0) may be the limit of a formula that is 0/0 there."""
    fractions = (x for x in terms.subterms(statement) if x.op == "/" and not x.args[1].free)
    point = Point(lambda _: 1, frozenset(), 1, Budget(_WORK))
    return all(point.holds(terms.relation(x.args[1], "Eq", 0)) is not True for x in fractions)


def _put_in(values: dict[Term, Term], term: Term) -> Term:
    """Not under a binder, where the same letters may be others."""
    if term in values:
        return values[term]
    return term if term.op in terms.BINDERS else terms.rebuild(term, lambda part: _put_in(values, part))


def _goes_without_saying(statement: Term, samples: Samples) -> bool:
    samples.renew()
    return (
        samples.bears_out(statement)
        and len(samples.points) > 4
        and all(x.is_faithful for x in samples.points)
    )


def _without_loose(earlier: list[Term], others: list[Term], question: Question) -> list[Term]:
    """A formula that is alone in speaking of some function says something of that function only."""
    while True:
        uses = Counter(name for part in (*earlier, *others) for name in part.free)
        alone = {name for name in (*question.functions, *question.unknown) if uses[name] == 1}
        kept = [part for part in earlier if part.free.isdisjoint(alone)]
        if len(kept) == len(earlier):
            return kept
        earlier = kept


def _linked(question: Question) -> Question:
    """With the assumptions that share a name with the claim, or with one that does."""
    names, count = set(question.claim.free), 0
    premises = [x for premise in filter(None, question.premises) for x in terms.conjuncts(premise)]
    while count < len(names):
        count = len(names)
        names.update(*[part.free for part in premises if part.free & names])
    premises = [x for x in premises if x.free & names or not x.free]
    facts = [x for x in question.facts if x.free & names]
    present = {name for part in (question.claim, *premises, *facts) for name, _ in part.symbols}
    declared: dict[str, Any] = {
        kind: tuple(x for x in getattr(question, kind) if x in present) for kind in KINDS
    }
    return replace(question, premises=tuple(premises), facts=tuple(facts), **declared)
