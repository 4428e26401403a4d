"""A goal with plain numbers in place of its means and of the values of its random variables."""

from dataclasses import replace

from boundkit.kernel.context import Context, is_simple
from boundkit.kernel.faults import require
from boundkit.kernel.goals import Goal
from boundkit.kernel.language import terms
from boundkit.kernel.language.elaboration import is_existence
from boundkit.kernel.language.sorts import is_plainly_integer
from boundkit.kernel.language.terms import Lambda, Term
from boundkit.prover.tactics import shapes
from boundkit.prover.tactics.draft import Draft, Proof
from boundkit.prover.tactics.points.sampling import plausible, solved_for, space_of, value_at
from boundkit.prover.tactics.probability import forms
from boundkit.prover.tactics.strategy import Search

_OPAQUE = forms.MEANS | terms.EXTREMES | {"Inner", "Norm"}


class Abstraction:
    """With sums or products, what has an index becomes an entry of a family, and else a variable."""

    def __init__(self, context: Context, claim: Term, as_families: bool = False) -> None:
        self.context, self.taken = context, {*context.names, *(name for name, _ in claim.symbols)}
        self.has_families = as_families or _has_ranges(claim)
        self.heads: dict[Term, Term] = {}
        self.values: dict[str, Term | Lambda] = {}
        self.integers = set(context.integers)
        self.claim = self.of(claim)
        at_outcome = forms.is_at_outcome(claim)
        usable = [
            (fact, self.of(fact))
            for fact in context.facts
            if fact.ops.isdisjoint(forms.ABOUT_LAWS)
            and not is_existence(fact)
            and not _has_real_index(fact)
            and (self.has_families or not _has_ranges(fact) or fact.op == "ForAllReal")
            and not (at_outcome and self._is_aside(fact, claim))
        ]
        while (self.has_families or not forms.is_random(claim)) and (
            idle := [pair for pair in usable if self._only_defines(pair[1], usable)]
        ):
            usable.remove(idle[0])
        start = self.claim.free or frozenset().union(*(plain.free for _, plain in usable))
        self.facts = forms.linked(start, [(plain.free, plain) for _, plain in usable])

    def _only_defines(self, fact: Term, all_facts: list[tuple[Term, Term]]) -> bool:
        """Whether it is an equation with a mean that stands nowhere else."""
        elsewhere = self.claim.free.union(*(other.free for _, other in all_facts if other is not fact))
        return fact.op == "Eq" and any(
            x.name in self.values for x in shapes.variables(fact) if x.name not in elsewhere
        )

    def _is_aside(self, fact: Term, claim: Term) -> bool:
        """At one outcome, only those means matter that the claim has."""
        own = forms.normal_means(self.context, [claim])
        others = (mean for mean in forms.normal_means(self.context, [fact]) if mean not in own)
        return not forms.is_at_outcome(fact) and (any(others) or bool(forms.bigs_with_means(fact)))

    def of(self, term: Term, bound: frozenset[str] = frozenset()) -> Term:
        if not forms.is_random(term):
            return term
        if term.op in terms.BINDERS and term.op not in terms.EXTREMES:
            body, index, *limits = term.args
            return Term(
                term.op, self.of(body, bound | index.free), index, *(self.of(x, bound) for x in limits)
            )
        if term.op not in _OPAQUE and not forms.is_draw(term):
            return terms.rebuild(term, lambda arg: self.of(arg, bound))
        if term.free.isdisjoint(bound) and (normal := self.context.algebra.normal(term).term).op != term.op:
            return self.of(normal)
        indices = _indices(term, bound) if self.has_families or term.free & bound else []
        places = [terms.variable(f"place{count}") for count in range(len(indices))]
        shape = _with_places(term, dict(zip(indices, places, strict=True)))
        key = self.context.algebra.normal(shape).term
        if key not in self.heads:
            name = terms.fresh_variable(term.name.lower() or "m", self.taken).name
            self.taken.add(name)
            self.integers |= {name} if term.name in self.context.integers else set()
            head = self.heads[key] = Term("entry" if places else "variable", *places, name=name)
            self.values[name] = Lambda(head, shape) if places else shape
        return Term(
            self.heads[key].op, *(self.of(index, bound) for index in indices), name=self.heads[key].name
        )

    @property
    def goal(self) -> Goal:
        return Goal.start(self.claim, self.facts + self.signs, self.integers & self.names)

    @property
    def names(self) -> frozenset[str]:
        return terms.conjunction(self.claim, *self.facts).free

    @property
    def signs(self) -> list[Term]:
        """What the kernel sees of a mean by its form."""
        found = []
        for name, value in self.values.items():
            if name in self.names and isinstance(value, Term) and value.op == "MeanOf":
                sides = [(">", 0), (">=", 0), ("<=", 1)]
                true = [s for s in sides if Context().entails(terms.relation(value, *s))]
                found += [terms.relation(terms.variable(name), *s) for s in true[:1] + true[1:][-1:]]
        return list(dict.fromkeys(found))


def _has_ranges(term: Term) -> bool:
    """Whether it has a binder outside its means."""
    if term.op in _OPAQUE or term.ops.isdisjoint(terms.BINDERS):
        return False
    return term.op in terms.BINDERS or any(map(_has_ranges, term.args))


def _has_real_index(fact: Term) -> bool:
    """Whether something random in it varies with a real bound variable, which no family's entry can."""
    wholes = (part for part in terms.subterms(fact) if part.op in terms.OVER_REALS)
    parts = ((whole.args[1], part) for whole in wholes for part in terms.subterms(whole.args[0]))
    return any(x.name in part.free and (part.op in forms.MEANS or forms.is_draw(part)) for x, part in parts)


def _indices(term: Term, bound: frozenset[str]) -> list[Term]:
    """The subscripts in it, and any other bound variable."""
    subscripts = (index for part in terms.subterms(term) for index in part.args[: part.indices])
    inner = {part.args[1].name for part in terms.subterms(term) if part.op in terms.BINDERS}
    found = list(
        dict.fromkeys(
            index
            for index in subscripts
            if index.free.isdisjoint(inner) and is_plainly_integer(index, index.free)
        )
    )
    rest = _with_places(term, dict.fromkeys(found, terms.ZERO)).free & bound
    return found + [x for x in map(terms.variable, sorted(rest)) if x not in found]


def _with_places(term: Term, places: dict[Term, Term]) -> Term:
    def change(part: Term) -> Term:
        args = (
            places.get(arg, arg) if at < part.indices else change(arg) for at, arg in enumerate(part.args)
        )
        return Term(part.op, *args, name=part.name, indices=part.indices) if part.args else part

    return terms.substitute(
        change(term), {x.name: place for x, place in places.items() if x.op == "variable"}
    )


def seems_true(context: Context, claim: Term) -> bool:
    """False if numbers are found at which the facts hold and the claim fails."""
    if claim.ops & terms.EXTREMES:
        alone = _with_one_element(claim)
        if alone.ops & shapes.BIG or not alone.free <= claim.free:
            return True
        context, claim = replace(context, facts=()).given(*map(_with_one_element, context.facts)), alone
    return _is_plausible(Abstraction(context, claim).goal)


def _with_one_element(term: Term) -> Term:
    """The special case in which nothing unknown depends on its index, so that a supremum is its term."""
    if term.op in ("call", "entry"):
        return (
            Term("call", term.args[-1], name=term.name) if forms.is_draw(term) else terms.variable(term.name)
        )
    if term.op in (*terms.EXTREMES, "ForAll", "ForAllReal"):
        body = term.args[0]
        return _with_one_element(body.args[1] if body.op in ("Where", "ITE") else body)
    return terms.rebuild(term, _with_one_element)


def _is_plausible(goal: Goal) -> bool:
    """Samples seldom meet an equation, so each one that is linear in a variable is solved first."""
    for fact, x in ((f, x) for f in goal.assumed if f.op == "Eq" for x in shapes.variables(f)):
        line = None if x.name in goal.context.integers and is_simple(fact) else solved_for(fact, x.name)
        if line and not line[0].free and value_at(line[0], {}):
            others = (other for other in goal.assumed if other is not fact)
            claim, *facts = (terms.substitute(s, {x.name: line[1]}) for s in (goal.claim, *others))
            return _is_plausible(Goal.start(claim, facts, goal.context.integers))
    far = space_of(goal).points(12, 3) if not goal.claim.ops & shapes.DISCRETE else ()
    return plausible(goal) and all(value_at(goal.claim, point, work=4000) is not False for point in far)


def limits_of(context: Context, term: Term, side: int) -> list[shapes.Limit]:
    """The fixed lower (side -1) or upper limits of a random variable's value."""
    plain = Abstraction(context, terms.relation(term, ">=", 0))
    x = plain.claim.args[0]
    sizes = ((fact, part) for fact in plain.facts for part in fact.args if part.op == "Abs")
    opened = (shapes.replaced(fact, {size: size.args[0] * sign}) for fact, size in sizes for sign in (1, -1))
    known = plain.goal.context.given(*filter(plain.goal.context.entails, opened))
    found = shapes.limits_of(known, x, side) if x.op == "variable" else []
    limits = (shapes.Limit(terms.substitute(value, plain.values), strict) for value, strict in found)
    return [limit for limit in limits if not forms.is_at_outcome(limit.value)]


def as_numbers(draft: Draft, as_families: bool = False) -> Proof:
    """Leave the claim to the scalar prover, as a lemma about any numbers that meet the facts."""
    context = draft.goal.context
    obtained = {fact for fact in draft.search.spent if fact.op == "Exists"}
    unused = replace(context, facts=tuple(fact for fact in context.facts if fact not in obtained))
    plain = Abstraction(unused, draft.goal.claim, as_families)
    general, search = plain.goal, draft.search
    require(_is_plausible(general), "it does not hold of all numbers")
    scalar = Search(search.depth + 1, search.lemmas, proved=search.proved, failed=search.failed)
    draft.step(
        "lemma",
        scalar,
        draft.search.aside,
        claim=general.claim,
        assuming=general.assumed,
        integers=sorted(general.context.integers),
        values={name: value for name, value in plain.values.items() if name in plain.names},
    )
    return draft.first([Draft.arithmetic, lambda rest: rest.finish("congruence")])
