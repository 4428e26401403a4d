"""Several measures on the kernel's one probability space.

Each measure has its own copy of the letters that vary under it, and nothing ties one copy to another. Outside
all means a letter has its value at one outcome, and is a constant. A mean that may depend on the letters of a
mean round it is taken given that one's outcome, of which those letters are then functions.
"""

import re
from collections.abc import Set
from typing import NamedTuple

from boundkit.errors import InputError
from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import TRUE, Term
from boundkit.notation import phrases
from boundkit.notation.meaning.chance.guesses import Guesses
from boundkit.notation.meaning.chance.laws import random_subjects
from boundkit.notation.meaning.chance.measures import PLAIN, drawn_by, is_about_a_variable, letters, measure
from boundkit.notation.meaning.chance.spelling import ANY_HEAD, Mean, alike, mean_of
from boundkit.notation.meaning.symbols import Symbol
from boundkit.notation.phrases import Binder

# The prover takes these for random variables that the caller forgot to declare.
_REFUSED_AS_FIXED = re.compile(r"[XYZ]'*|[A-Z]'+")


class World(NamedTuple):
    measure: Term
    parent: World | None = None
    indices: tuple[Term, ...] = ()  # the bound letters on which its measure depends

    @property
    def key(self) -> tuple:
        """The same whatever those letters are called."""
        numbered = {x.name: Term(f"#{place}") for place, x in enumerate(self.indices)}
        return terms.substitute(self.measure, numbered), self.parent and self.parent.key

    @property
    def lineage(self) -> list[World]:
        return [self, *(self.parent.lineage if self.parent else ())]


PLAIN_WORLD = World(PLAIN)


class Worlds:
    """`nested` has each measure that is known to be taken within a world, with that world's key."""

    def __init__(self, guesses: Guesses, nested: Set[tuple[Term, tuple]] = frozenset()) -> None:
        self.guesses, self.context, self.nested = guesses, guesses.context, set(nested)
        self.entered: dict[World, None] = {}
        self.laws: list[Term] = []  # those that subscripts state
        self.symbols: dict[str, Symbol] = {}
        self.origins: dict[str, str] = {}  # the letter that each random one is a copy of
        self.plain = PLAIN  # the measure that a plain mean is read with
        self.copies: dict[tuple, str] = {}  # the spelling of each letter in each world
        self._labels: dict[tuple, int] = {}
        self._bound = {x.args[1].name for x in guesses.parts if x.op in terms.BINDERS}
        self._averaged = Term("list", *(x for found in guesses.means.values() for x in found)).free

    def read(self, phrase: Term, world: World | None, bound: frozenset[str] = frozenset()) -> Term:
        if phrase.op == "variable":
            return phrase if phrase.name in bound else self._letter(phrase.name, world)
        if phrase.op in phrases.MEANS:
            return self._mean(mean_of(phrase), world, bound, letters(phrase))
        if phrase.op in terms.BINDERS:
            if world and phrase.args[1] in world.indices:
                raise InputError(f"{phrase.args[1].name} is bound twice")
            bound |= phrase.args[1].free
        elif random_subjects(phrase, self.context):
            world = World(self.plain)
        return terms.rebuild(phrase, lambda arg: self.read(arg, world, bound))

    def _mean(self, mean: Mean, outer: World | None, bound: frozenset[str], free: frozenset[str]) -> Term:
        (of, *laws), given = mean.scripts, mean.given
        world = self._entering(self.plain if of is PLAIN else of, outer, bound, free - bound)
        is_random = any(is_about_a_variable(x, self.context) for x in given)
        if given and (world != outer if is_random else world.parent):
            of = measure(of.args[0].args, [*of.args[1].args, Term("given", *given)])
            self.guesses.means.setdefault(of, [mean.phrase])
            world, given = self._entering(of, outer, bound, free - bound), ()
        self.entered[world] = None
        bound -= drawn_by(of)
        if world.parent:
            self.nested.add((world.measure, world.parent.key))
        else:
            for law in laws:
                stated = terms.rebuild(law, lambda x: self.read(x, world, bound))
                general = Binder("for all", world.indices, TRUE, stated).phrase if world.indices else stated
                self.laws += [general] * general.free.isdisjoint(bound)
        given = (*(self.read(x, world, bound) for x in given), *map(self._outcome, world.lineage[1:]))
        return Mean(mean.op, ANY_HEAD, self.read(mean.body, world, bound), given).phrase

    def _entering(self, of: Term, outer: World | None, bound: frozenset[str], free: frozenset[str]) -> World:
        if outer and outer.measure is of:
            return outer
        while outer and free.isdisjoint(self.guesses.varying(outer.measure)):
            if (of, outer.key) in self.nested:
                break
            outer = outer.parent
        own = map(terms.variable, sorted((of.free - drawn_by(of)) & bound))
        return World(of, outer, tuple(dict.fromkeys((*(outer.indices if outer else ()), *own))))

    def _letter(self, name: str, world: World | None) -> Term:
        while world and name not in self.guesses.varying(world.measure):
            world = world.parent
        key = (name, world and world.key)
        is_function = any(world and world.key == parent for _, parent in self.nested)
        if key not in self.copies:
            self.copies[key] = new = self._spelling(name, world)
            is_random = bool(world) and not is_function
            fixed = False if self.context.of(name).random is False else None
            self.symbols |= alike(self.context, name, new, random=is_random or fixed)
            self.origins |= {new: name} if world else {}
        letter = terms.variable(self.copies[key])
        scripts = [*world.indices, *[self._outcome(world)] * is_function] if world else []
        return Term("superscript", letter, *scripts) if scripts else letter

    def _spelling(self, name: str, world: World | None) -> str:
        is_taken = name in self.copies.values()
        if world is None:
            is_refused = _REFUSED_AS_FIXED.fullmatch(name) and name in self._averaged
            return name + r"_{\mathrm{fixed}}" * bool(is_taken or is_refused)
        is_taken |= name in self._bound and world != PLAIN_WORLD
        return name + rf"_{{\mathrm{{{self._label(world)}}}}}" * is_taken

    def _label(self, world: World) -> str:
        return f"measure{self._labels.setdefault(world.key, len(self._labels) + 1)}"

    def _outcome(self, world: World) -> Term:
        name = rf"\omega_{{\mathrm{{{self._label(world)}}}}}"
        self.symbols[name] = Symbol(random=True)
        return terms.variable(name)
