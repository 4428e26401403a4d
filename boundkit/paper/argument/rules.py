"""Premises as single statements with general letters, and the instances of them that are sound."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import NamedTuple

from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import TRUE, Term
from boundkit.notation import phrases
from boundkit.notation.latex.syntax.bound import without_family
from boundkit.notation.meaning.chance.guesses import is_steady, is_sure
from boundkit.notation.meaning.chance.spelling import alike, context_with, explicit, looks_random
from boundkit.notation.meaning.sorts import SCRIPTS, key, sort_of
from boundkit.notation.meaning.survey import Survey
from boundkit.notation.meaning.symbols import Context, Sort
from boundkit.notation.phrases import DERIVATIVES, DRESSINGS, Binder, binder_of, font_of, head_of
from boundkit.paper.argument.consequences import gradients, is_in_simplex, optimality, signs, slopes, vertices
from boundkit.paper.argument.matching import Values, instantiated, is_expression, matches
from boundkit.paper.argument.places import Scope, drawn_letters
from boundkit.paper.argument.shapes import inner_parts, is_atom, is_named, same
from boundkit.paper.document.formulas import ASSERTED, Premise, Role

_PLAIN = DRESSINGS | {"variable", "number", "+", "neg", "*"}
_OF_LAWS = _PLAIN | terms.RELATIONS | {"given", "list", "semicolon", "versus"}


@dataclass(frozen=True, eq=False)
class Rule:
    """For all values of the `general` letters that meet the `guards`, the `phrase` holds."""

    premise: Premise
    phrase: Term
    general: frozenset[str]
    guards: tuple[Term, ...]
    points: frozenset[str] | None = None  # if it is said of a minimiser: the letters for its rivals
    slope_in: str = ""  # if it is a derivative that was worked out from a definition: its letter
    twins: tuple[tuple[str, str], ...] = ()  # a new general letter, and the one that was written for it
    is_presupposed: bool = False  # no formula says it, but it goes without saying beside its premise

    @cached_property
    def context(self) -> Context:
        context = self.premise.sources[0].context if self.premise.sources else Context()
        for new, old in self.twins:
            context = context_with(context, alike(context, old, new))
        return context

    @cached_property
    def is_asserted(self) -> bool:
        return any(source.role in ASSERTED for source in self.premise.sources)

    @cached_property
    def is_definition(self) -> bool:
        roles = {source.role for source in self.premise.sources}
        return roles == {Role.DEFINITION} and self.phrase.op == "Eq" and self.points is None

    @cached_property
    def subject(self) -> str:
        """The letter that it defines, or whose derivative it gives."""
        head = head_of(self.phrase.args[0]) if self.is_definition else TRUE
        return head_of(head.args[0]).name if head.op in DERIVATIVES else head.name

    @cached_property
    def fixed(self) -> frozenset[str]:
        return self.phrase.free.union(*(guard.free for guard in self.guards)) - self.general

    @cached_property
    def written(self) -> set[str]:
        """The general letters of its phrase, as the author has them."""
        return {dict(self.twins).get(name, name) for name in self.phrase.free & self.general}

    @cached_property
    def integers(self) -> set[str]:
        return Survey([self.phrase, *self.guards], self.context).integers

    @cached_property
    def patterns(self) -> tuple[Term, ...]:
        """Its largest parts that are no arithmetic, and then its sides. No letter alone that is general."""
        whole = self.phrase.args if self.phrase.op in terms.RELATIONS else ()
        found = dict.fromkeys((*_outer_atoms(self.phrase), *whole))
        return tuple(filter(self.is_telling, found))

    def is_telling(self, pattern: Term) -> bool:
        """With only general letters, f(x) and a + b fit far too often, unless the step cites them."""
        if not pattern.free or pattern.name in self.general:
            return False
        is_loose = pattern.free <= self.general and pattern.ops <= _PLAIN
        return self.premise.cited or not is_loose or pattern.depth > 3

    @cached_property
    def uses(self) -> dict[str, list[Term]]:
        """The parts that hold each general letter."""
        parts = list(phrases.parts_of((self.phrase, *self.guards)))
        return {name: [part for part in parts if name in part.free] for name in self.general}

    @cached_property
    def means(self) -> list[Term]:
        """Its means and probabilities, in whatever spelling."""
        wholes, _ = explicit([self.phrase, *self.guards], self.context)
        return [part for part in phrases.parts_of(wholes) if part.op in phrases.MEANS]


class Instance(NamedTuple):
    rule: Rule
    phrase: Term
    guards: tuple[Term, ...]  # those that are still to be shown
    binders: tuple[Binder, ...]  # those over the place where it fits

    def seen_from(self, scope: Scope) -> Term:
        """With its guards, and for all values of the letters that the scope does not bind."""
        guards = terms.conjunction(*self.guards)
        return scope.closed(
            self.phrase if guards is TRUE else Term("Implies", guards, self.phrase), self.binders
        )


def _outer_atoms(phrase: Term) -> Iterator[Term]:
    if is_atom(phrase):
        yield phrase
    if not is_atom(phrase) or phrase.op in ("Abs", "exp", "log"):
        for part in inner_parts(phrase):
            yield from _outer_atoms(part)


@lru_cache(maxsize=20_000)
def rules_of(premise: Premise) -> tuple[Rule, ...]:
    rules = _split(premise, premise.phrase, premise.general, premise.guards)
    return tuple(
        found for rule in map(_with_sequences_fixed, rules) for found in (rule, *_consequences(rule))
    )


def _with_sequences_fixed(rule: Rule) -> Rule:
    """What holds for every w says nothing of other sequences than the w_t that stands beside it."""
    for name in sorted(rule.general):
        letter, family = terms.variable(name), terms.variable("#")
        members = (x for x in rule.uses[name] if x.op in SCRIPTS and x.args[0] is letter)
        whole = without_family(Term("list", rule.phrase, *rule.guards), letter, family)
        if name in whole.free and any(
            sort_of(x, rule.context) is sort_of(letter, rule.context) for x in members
        ):
            new = terms.variable(name + "_{other}")
            phrase, *guards = terms.substitute(whole, {name: new, family.name: letter}).args
            general, twins = rule.general - {name} | new.free, (*rule.twins, (new.name, name))
            rule = replace(rule, phrase=phrase, guards=tuple(guards), general=general, twins=twins)
    return rule


def _consequences(rule: Rule) -> Iterator[Rule]:
    for phrase, points, guards in optimality(rule.phrase, rule.context):
        guards = (*rule.guards, *(guard for guard in guards if guard is not TRUE))
        yield Rule(rule.premise, phrase, rule.general | points, guards, points)
    yield from (
        replace(rule, phrase=phrase, is_presupposed=True) for phrase in signs(rule.phrase, rule.context)
    )
    if not rule.is_asserted and is_in_simplex(rule.phrase, rule.context):
        yield replace(rule, phrase=Term("distribution", rule.phrase.args[0], *vertices(rule.phrase.args[1])))
    subject = rule.phrase.args[0] if rule.is_definition else TRUE
    if subject.op == "apply" and len(subject.args) == 2 and (letter := subject.args[1]).name in rule.general:
        is_real = sort_of(letter, rule.context) is Sort.NUMBER and letter.name not in rule.integers
        sorts = [sort_of(x, rule.context) for x in (letter, *rule.phrase.args)]
        value = rule.phrase.args[1]
        found = slopes(subject, value) if is_real else ()
        if sorts == [Sort.VECTOR, Sort.NUMBER, Sort.NUMBER]:
            found = gradients(subject, value, rule.context)
        yield from (replace(rule, phrase=phrase, slope_in=letter.name) for phrase in found)
    for letter in subject.args[1:] if subject.op == "apply" else ():
        for op in ("partial", "derivative", "gradient") if letter.name in rule.general else ():
            bare = (Term(op, x, letter) for x in (subject.args[0], rule.phrase.args[1]))
            yield replace(rule, phrase=Term("Eq", *bare), slope_in=letter.name)  # dL/db, after L(w, b) = ...


def _split(premise: Premise, phrase: Term, general: frozenset[str], guards: Sequence[Term]) -> Iterator[Rule]:
    if phrase.op == "And":
        for part in phrase.args:
            yield from _split(premise, part, general, guards)
        return
    if phrase.op == "Implies":
        yield from _split(premise, phrase.args[1], general, (*guards, phrase.args[0]))
        return
    if phrase.op == "for all":
        _, letters, condition, body = binder_of(phrase)
        names = {letter.name for letter in letters}
        if all(names.isdisjoint(guard.free) for guard in guards):
            yield from _split(premise, body, general | names, (*guards, condition))
            return
    if phrase.op == "Eq" and r"\pm" in phrase.args[1].ops:  # two letters that are ±1 need not be equal
        phrase = Term(r"\in", phrase.args[0], Term("{,}", phrase.args[1]))
    kept = tuple(dict.fromkeys(x for guard in guards for x in terms.conjuncts(guard) if x is not TRUE))
    yield Rule(premise, phrase, general & phrase.free.union(*(guard.free for guard in kept)), kept)


class Knowledge:
    """The rules that one step may use, nearest first."""

    def __init__(
        self, premises: Iterable[Premise], all_premises: Sequence[Premise], claim: Term, context: Context
    ) -> None:
        self._claim, self._context = claim, context
        stated = {head_of(x.phrase.args[0]).name for x in all_premises if x.phrase.op == "Eq"}
        # f' may be another function, or have a formula of its own.
        rules = (rule for premise in premises for rule in rules_of(premise))
        self.rules = [
            x for x in rules if not (x.slope_in and x.subject.endswith("'") and x.subject in stated)
        ]
        unasked = DERIVATIVES - claim.ops
        self.rules = [x for x in self.rules if not (x.slope_in and x.phrase.args[0].op in unasked)]
        self._defining: dict[str, frozenset[str]] = {}
        for rule in (x for premise in all_premises for x in rules_of(premise) if x.is_definition):
            subject, value = rule.phrase.args
            if subject.op in DERIVATIVES:  # it does not show the function's other letters
                continue
            name = rule.subject
            element = (
                head_of(binder_of(value).body).name if value.op == "set of" else name
            )  # the h of {h_t: t in T}
            hidden = value.free - subject.free - {element}
            self._defining[name] = hidden | self._defining.get(name, hidden)
        for name in claim.free - self._defining.keys():
            self._defining[name] = context.of(name).tied_to
        self._behind: dict[str, frozenset[str]] = {}
        self._instances: dict[object, Instance | None] = {}
        self._in_force = {rule.phrase: rule for rule in self.rules if not rule.is_asserted}

    @cached_property
    def _integers(self) -> set[str]:
        """Those of the step, and of the definitions of its names."""
        defined = (
            x for x in self.rules if x.is_definition and head_of(x.phrase.args[0]).name in self._claim.free
        )
        return Survey([self._claim], self._context).integers.union(*(x.integers - x.general for x in defined))

    def behind(self, name: str) -> frozenset[str]:
        """The letters that it depends on by its definition, and does not show."""
        if name not in self._behind:
            found, new = set[str](), {name}
            while new := set[str]().union(*(self._defining.get(x, ()) for x in new)) - found:
                found |= new
            self._behind[name] = frozenset(found)
        return self._behind[name]

    def instance(self, rule: Rule, values: Values, scope: Scope) -> Instance | None:
        """The rule at those values, if that is sound there. A letter with no value stands for itself."""
        if rule.points and not rule.points <= values.keys():
            return None
        written = dict(rule.twins)
        values = {name: values.get(name) or terms.variable(written.get(name, name)) for name in rule.general}
        place = (scope.varying, scope.drawn, *((x.letters, x.condition) for x in scope.binders))
        asked = (rule, place, *values.values())
        if asked not in self._instances:
            self._instances[asked] = self._instance(rule, values, scope)
        return self._instances[asked]

    def _instance(self, rule: Rule, values: Values, scope: Scope) -> Instance | None:
        moved = {name for name, value in values.items() if value.name != name}
        subject = rule.subject
        parameters = rule.phrase.args[0].free if rule.is_definition else frozenset()
        hidden = frozenset[str]().union(*(self.behind(name) for name in rule.fixed - {subject}))
        if moved & hidden or (subject and (subject in moved or moved - parameters)):
            return None
        if rule.slope_in in hidden:  # the derivative would pass over that letter
            return None
        # Under a binder a letter is another one, but a definition follows the letters that it mentions.
        if not rule.is_definition and (rule.fixed | hidden) & (scope.bound | scope.varying):
            return None
        if subject and (parameters - rule.general) & (scope.bound | scope.varying):
            return None
        if scope.drawn is not None and not rule.is_definition and not is_sure(rule.phrase, scope.context):
            return None
        if not all(_is_whole(values[name], scope, self._integers) for name in moved & rule.integers):
            return None
        if not all(_fits(rule, name, value, scope) for name, value in values.items()):
            return None
        phrase, *guards = (instantiated(part, values) for part in (rule.phrase, *rule.guards))
        if phrase is None or None in guards:
            return None
        return Instance(
            rule,
            phrase,
            tuple(x for x in guards if x and not self._is_evident(x, rule, scope)),
            scope.binders,
        )

    def _is_evident(self, guard: Term, of: Rule, scope: Scope) -> bool:
        """Whether a binder, a hypothesis or a definition says just that."""
        if any(same(guard, condition, scope.context) for condition in scope.conditions):
            return True
        if any(self._is_within(condition, guard, scope) for condition in scope.conditions):
            return True
        return guard.free.isdisjoint(scope.bound | scope.varying) and all(
            (rule := self._in_force.get(part.phrase))
            and part.general <= rule.general
            and set(rule.guards) <= set(part.guards)
            and (scope.drawn is None or is_sure(part.phrase, scope.context))
            for part in _split(of.premise, guard, frozenset(), ())
        )

    def _is_within(self, known: Term, wanted: Term, scope: Scope) -> bool:
        """Whether both put one element in a set, and a hypothesis puts the first set inside the second."""
        if not (known.op == wanted.op == r"\in" and known.args[0] is wanted.args[0]):
            return False
        parts = (Term(op, known.args[1], wanted.args[1]) for op in (r"\subset", r"\subseteq"))
        rules = filter(None, map(self._in_force.get, parts))
        return any(not x.guards and x.phrase.free.isdisjoint(scope.bound) for x in rules)

    def instances(self, rule: Rule, pattern: Term, part: Term, scope: Scope) -> Iterator[Instance]:
        """Those in which the pattern looks like the part."""
        for values in matches(pattern, part, rule.general, {}):
            if found := self.instance(rule, values, scope):
                yield found


def _fits(rule: Rule, name: str, value: Term, scope: Scope) -> bool:
    """Whether the value is of the kind that the letter was."""
    letter, symbol, context = terms.variable(name), rule.context.of(name), scope.context
    uses = rule.uses[name]
    if any(part.op in DERIVATIVES and letter in part.args[1:] for part in uses) and value is not letter:
        return False
    is_head = any(part.op in DRESSINGS and part.args[0] is letter for part in uses)
    if is_expression(value):
        binder = binder_of(value)
        letter, value = Term(binder.condition.op.lower(), letter, *binder.letters), binder.body
    elif is_head and not is_named(value):
        return False
    use, instead = letter, value
    if is_head and letter.name:
        use = next(part for part in uses if part.op in DRESSINGS and part.args[0] is letter)
        instead = Term(use.op, value, *use.args[1:])
    is_parameter = (rule.is_definition and not symbol.stated) or name in (rule.points or ())
    # H(X) is about any random variable, and H(X | A) about an event.
    is_parameter |= (
        looks_random(name)
        and not rule.means
        and letter not in _outer_atoms(rule.phrase)
        and rule.phrase.ops <= _OF_LAWS
    )
    if font_of(name) == "mathcal" and looks_random(head_of(value).name):
        return False
    if not is_parameter and sort_of(use, rule.context) is not sort_of(instead, context):
        return False
    return value is letter or all(
        _may_enter(mean, name, value, rule, scope) for mean in rule.means if name in mean.free
    )


def _may_enter(mean: Term, name: str, value: Term, rule: Rule, scope: Scope) -> bool:
    """Whether the mean treats the value as it treated the letter: a fixed one is not averaged over."""
    drawn = drawn_letters(mean)
    if name in drawn:
        return is_named(value)
    if mean.op in phrases.BINDERS or drawn:
        return drawn.isdisjoint(value.free)
    is_random = rule.context.of(name).random
    return is_steady(value, scope.context, scope.bound) or (
        looks_random(name) if is_random is None else is_random
    )


def _is_whole(value: Term, scope: Scope, integers: set[str]) -> bool:
    if value.op in ("+", "neg", "*"):
        return all(_is_whole(arg, scope, integers) for arg in value.args)
    if value.op == "number":
        return value.value.denominator == 1
    stated = scope.context.of(key(value).rstrip("_")).integer
    is_counted = any(x.op == "range" and x.args[0] is value for x in scope.conditions)
    return value.name in integers or is_counted or bool(stated) or value.op in ("floor", "ceiling", "Size")
