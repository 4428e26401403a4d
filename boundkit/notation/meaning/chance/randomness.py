"""One pass over a question, after which its random letters are those that the kernel is to take so."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from boundkit.errors import InputError
from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import TRUE, Term
from boundkit.notation import phrases
from boundkit.notation.meaning.chance import laws, spelling
from boundkit.notation.meaning.chance.copies import equal_means
from boundkit.notation.meaning.chance.guesses import Guesses, is_sure
from boundkit.notation.meaning.chance.masses import with_masses
from boundkit.notation.meaning.chance.measures import (
    PLAIN,
    Measures,
    drawn_by,
    is_about_a_variable,
    letters,
    measure_of,
    outside_means,
)
from boundkit.notation.meaning.chance.spelling import context_with, mean_of
from boundkit.notation.meaning.chance.worlds import PLAIN_WORLD, World, Worlds
from boundkit.notation.meaning.symbols import Context, Sort
from boundkit.notation.phrases import head_of, letter_of

_OF_CHANCE = phrases.MEANS | laws.STATEMENTS
_MOMENTS = ("mu", "sigma", "m", "v", "p", "q")


class Prepared(NamedTuple):
    phrases: list[Term]
    context: Context
    facts: Sequence[Term] = ()  # phrases that the subscripts of means make true
    doubts: Sequence[str] = ()


def prepared(wholes: list[Term], context: Context) -> Prepared:
    """`wholes` are a claim and its premises. Raises `InputError` if the claim has no sure meaning."""
    wholes, masses = with_masses(wholes)
    if any(map(spelling.may_hold_means, wholes)):
        wholes, context = spelling.explicit(wholes, context)
    said = {x: context.of(x) for whole in wholes for x, _ in whole.symbols if context.of(x).random}
    unsaid = {name: replace(symbol, random=None) for name, symbol in said.items()}
    if all(whole.ops.isdisjoint(_OF_CHANCE) for whole in wholes):
        return Prepared(wholes, context_with(context, unsaid), masses)
    measures = Measures(wholes, context)
    guesses = Guesses([measures.given_to(whole, {}) for whole in wholes], context)
    found = _Reading(guesses, worlds := Worlds(guesses)).phrases()
    if worlds.nested:
        found = _Reading(guesses, worlds := Worlds(guesses, worlds.nested)).phrases()
    context = context_with(context, unsaid | worlds.symbols)
    # No letter of a mass's facts is random, unless it has been given a copy.
    facts = [*dict.fromkeys(worlds.laws), *(x for x in masses if x.free.isdisjoint(worlds.origins.values()))]
    (*premises, facts), context = equal_means(found, facts, context)
    return Prepared(
        [found[0], *(terms.conjunction(*x) for x in premises)], context, facts, [*_doubts(worlds)]
    )


class _Reading:
    def __init__(self, guesses: Guesses, worlds: Worlds) -> None:
        self.guesses, self.worlds, self.context = guesses, worlds, guesses.context
        self.claim, *self.premises = guesses.wholes

    def phrases(self) -> list[Term]:
        claim, worlds = self.claim, self.worlds
        unsure = {premise for premise in self.premises if not self._is_sure(premise)}
        if all(measure_of(x) is PLAIN for x in _means(self.guesses.wholes)) and not unsure:
            return [worlds.read(whole, PLAIN_WORLD) for whole in self.guesses.wholes]
        given = (part for x in _means([claim]) if measure_of(x) is PLAIN for part in mean_of(x).given)
        is_random = any(is_about_a_variable(part, self.context) for part in given)
        own = [of for x in _means([claim]) if _is_own(of := measure_of(x))]
        worlds.plain = next((of for of in own if self._fits(claim, of) and not is_random), PLAIN)
        found = [worlds.read(claim, PLAIN_WORLD if is_random else None)]
        entered = [world for world in worlds.entered if not world.indices]
        for premise in self.premises:
            readings, fitting = [], [of for of in dict.fromkeys(own) if self._fits(premise, of)]
            # The law of a copy that the claim does not have would only burden the prover.
            is_idle = bool(fitting) and premise.op in laws.STATEMENTS and PLAIN_WORLD not in entered
            for plain in (*[PLAIN] * (not is_idle), *fitting):
                worlds.plain = plain
                places = [x for x in entered if premise not in unsure and self._bears_on(premise, x)]
                with suppress(InputError):
                    readings += [worlds.read(premise, world) for world in (None, *places)]
            found.append(terms.conjunction(*dict.fromkeys(readings)) if readings else TRUE)
        return found

    def _is_sure(self, premise: Term) -> bool:
        """After "if X >= t", a claim about the value of X may be meant for those outcomes alone."""
        varying = self.guesses.varying(PLAIN)
        if outside_means(premise).isdisjoint(varying) and len(self.guesses.means) == 1:
            return True
        is_event = self.context.of(head_of(premise).name).sort is Sort.EVENT
        is_case = premise.op in terms.INEQUALITIES and premise.ops.isdisjoint(("Abs", "norm"))
        is_case = is_case and len(premise.free) > 1 and not outside_means(premise).isdisjoint(varying)
        is_pointwise = not outside_means(self.claim).isdisjoint(varying & outside_means(premise))
        return not (is_event or (is_case and is_pointwise)) and self._holds_surely(premise)

    def _holds_surely(self, premise: Term) -> bool:
        names = outside_means(premise) if premise.op not in laws.STATEMENTS else frozenset()
        return is_sure(Term("list", *map(terms.variable, sorted(names))), self.context)

    def _fits(self, phrase: Term, of: Term) -> bool:
        """Whether its plain means and laws hold nothing random but what the measure draws."""
        inside = [letters(x) for x in _means([phrase]) if measure_of(x) is PLAIN]
        inside += [laws.random_subjects(x, self.context) for x in terms.subterms(phrase)]
        random = frozenset[str]().union(*inside) & self.guesses.varying(PLAIN)
        return bool(random) and random <= drawn_by(of)

    def _bears_on(self, premise: Term, world: World) -> bool:
        names = letters(premise, lambda of: of is world.measure or of is PLAIN)
        given = (part.free for x in _means([premise]) for part in mean_of(x).given)
        names = names.union(*given)
        dummies = (drawn_by(x.measure) for x in world.lineage if not _is_own(x.measure))
        return not names.isdisjoint(self.guesses.varying(world.measure)) and all(
            map(names.isdisjoint, dummies)
        )


def _means(wholes: Sequence[Term]) -> list[Term]:
    return [part for part in phrases.parts_of(wholes) if part.op in phrases.MEANS]


def _is_own(of: Term) -> bool:
    """Whether it draws whole letters from the laws that the text gives them."""
    drawn, marks = of.args
    return bool(drawn.args) and not marks.args and all(x.op == "variable" for x in drawn.args)


def _doubts(worlds: Worlds) -> Iterator[str]:
    """Why the law of a counterexample may not be one that the author allows."""
    guesses, claim = worlds.guesses, worlds.guesses.wholes[0]
    random = set(worlds.origins.values())
    if any(world != PLAIN_WORLD for world in worlds.entered):
        yield "the law that a mean is taken under is not known"
    if len(worlds.copies) > len({name for name, _ in worlds.copies}):
        yield "a hypothesis may be meant for one outcome, or for all"
    guessed = {x for x in random - guesses.known if not worlds.context.of(x).made_of}
    if len(random) > 1:
        yield from (f"it is not known whether {name} is random" for name in sorted(guessed))
    stated = Term("list", *guesses.wholes[1:])
    are_several = len(guesses.with_laws) > 1 or not guesses.with_laws.isdisjoint(guesses.scripted)
    if r"\sim" in stated.ops and "independent" not in stated.ops and are_several:
        yield "variables that are drawn from laws may be meant to be independent"
    if any(map(laws.is_unnamed_law, terms.subterms(stated))):
        yield "the text gives a law that is not read"
    if claim.op != "Eq" and _means([claim]) and not random.isdisjoint(outside_means(claim)):
        yield "it may be meant for most outcomes, and not for all"
    for name in sorted(letters(claim) - random - stated.free if _means([claim]) else ()):
        if letter_of(name) in _MOMENTS and not worlds.context.of(name).arbitrary:
            yield f"{name} may stand for a mean or a probability"
    sides = [side.free & random for side in claim.args]
    if len(sides) == 2 and bool(sides[0]) != bool(sides[1]) and random.isdisjoint(stated.free):
        yield f"it is a statement about {min(sides[0] | sides[1])}, of which nothing is known"
    for part in terms.subterms(claim):
        if part.op == "**" and part.args[0].op == "mean" and mean_of(part.args[0]).body.op == "+":
            yield "the power of a bracket may be meant inside the expectation"
