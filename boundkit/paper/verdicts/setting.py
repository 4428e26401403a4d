"""The question that a counterexample must answer: the step, under all that narrows its letters."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from boundkit.kernel.language import terms
from boundkit.kernel.language.declarations import KINDS
from boundkit.kernel.language.terms import Term
from boundkit.notation.meaning.lowering import question_of
from boundkit.notation.meaning.question import Question
from boundkit.notation.phrases import rewritten
from boundkit.paper.argument.selection import bearing_on
from boundkit.paper.document.formulas import GIVEN, Formula, Premise
from boundkit.paper.verdicts.samples import Samples


def earlier_links(formula: Formula) -> Iterator[Formula]:
    while formula.previous:
        formula = formula.previous
        yield formula


def setting_of(formula: Formula, premises: Sequence[Premise]) -> Question:
    """Of the earlier steps it keeps those that say something new. Raises `InputError` if it is not read.

    The others would only keep the kernel from checking a point: it cannot see that two roots are equal.
    """
    # One slip spoils two links of a chain, and either may leave the other no counterexample.
    links = {link for link in earlier_links(formula) if link.role not in GIVEN}
    premises = [x for x in premises if links.isdisjoint(x.sources)]
    own = bearing_on(formula, [x for x in premises if all(source.role in GIVEN for source in x.sources)])
    asserted = [phrase for phrase in bearing_on(formula, premises) if phrase not in own]
    whole = question_of(formula.phrase or terms.FALSE, [*own, *asserted], formula.context)
    given, earlier = (list(filter(None, x)) for x in (whole.premises[: len(own)], whole.premises[len(own) :]))
    claim, given, earlier = _unfolded(whole.claim, given, earlier)
    whole = replace(whole, claim=claim)
    earlier = _without_loose(earlier, [claim, *given], whole)
    samples = Samples(_linked(replace(whole, premises=tuple(given))))
    return _linked(
        replace(whole, premises=(*given, *(x for x in earlier if not _goes_without_saying(x, samples))))
    )


def _unfolded(claim: Term, given: list[Term], earlier: list[Term]) -> tuple[Term, list[Term], list[Term]]:
    """With the values of defined functions put in, so that the prover need not guess them."""
    values, guards, others = dict[Term, Term](), dict[Term, list[Term]](), list[Term]()
    for part in given:
        *guard, equation = part.args if part.op == "Implies" else (part,)
        call = equation.args[0] if equation.op == "Eq" else equation
        if call.op == "call" and call.name not in equation.args[1].free and call not in values:
            values[call], guards[call] = equation.args[1], guard
        else:
            others.append(part)
    needed = list[Term]()

    def put_in(part: Term) -> Term:
        needed.extend(guards.get(part, ()))
        return values.get(part, part)

    if any(part.ops & terms.BINDERS and part.free & {x.name for x in values} for part in (claim, *others)):
        return claim, given, earlier
    new, *rest = (rewritten(part, put_in) for part in (claim, *others))
    if any(call.name in part.free for call in values for part in (new, *rest, *needed)):
        return claim, given, earlier
    rest += needed
    return new, rest, [rewritten(part, put_in) for part in earlier]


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
    premises, facts = ([x for x in parts if x.free & names] for parts in (premises, question.facts))
    present = {name for part in (question.claim, *premises, *facts) for name, _ in part.symbols}
    declared: dict[str, Any] = {
        kind: tuple(x for x in getattr(question, kind) if x in present) for kind in KINDS
    }
    return replace(question, premises=tuple(premises), facts=tuple(facts), **declared)
