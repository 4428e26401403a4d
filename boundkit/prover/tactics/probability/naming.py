"""A random variable in place of a sum or an unknown function of random variables.

The other tactics expand such a part, or cannot see into it, where the claim holds whatever it is.
"""

from collections.abc import Iterator

from boundkit.kernel.faults import require
from boundkit.kernel.goals import Goal
from boundkit.kernel.language import terms
from boundkit.kernel.language.probability import almost_all
from boundkit.kernel.language.terms import Lambda, Term, relation
from boundkit.prover.tactics.draft import Draft, Proof
from boundkit.prover.tactics.instantiation import with_instance
from boundkit.prover.tactics.probability import forms
from boundkit.prover.tactics.probability.averaging import Scope

_COMPOUND = frozenset({"call", "Sum", "Product", "Norm", "Inner"}) | terms.EXTREMES
_OF_LAWS = forms.INDEPENDENCE | {"HasLaw"}
_PLACE = terms.variable("ω")

type Part = tuple[Term, tuple[Term, ...]]  # with the bound indices in it, and last its outcome


def _logged(claim: Term) -> frozenset[Term]:
    """The products whose mean it has, and whose logarithm too: that would fall apart into a sum."""
    bodies = (part.args[0].args for part in terms.subterms(claim) if part.op == "MeanOf")
    means = {_shape((body, (outcome,))): outcome for body, outcome in bodies if body.op in ("*", "/", "sqrt")}
    logs = [part.args[0] for part in terms.subterms(claim) if part.op == "log"]
    return frozenset(x for x in logs for shape, outcome in means.items() if _shape((x, (outcome,))) is shape)


def _parts(
    term: Term, logged: frozenset[Term], indices: tuple[Term, ...] = (), outcome: Term | None = None
) -> Iterator[Part]:
    """The largest compound ones that vary, and hold no mean."""
    is_compound = term.op in _COMPOUND or term in logged
    if outcome and outcome.name in term.free and is_compound and term.ops.isdisjoint(forms.MEANS):
        if not forms.is_draw(term):
            yield term, (*(x for x in indices if x.name in term.free), outcome)
    elif term.op == "AsFunction":
        yield from _parts(term.args[0], logged, indices, term.args[1])
    elif term.op in terms.BINDERS and term.args[2:]:
        yield from _parts(term.args[0], logged, (*indices, term.args[1]), outcome)
    elif term.op not in terms.BINDERS:
        yield from (part for arg in term.args for part in _parts(arg, logged, indices, outcome))


def _shape(part: Part) -> Term:
    term, (*indices, outcome) = part
    places = {x.name: terms.variable(f"place{count}") for count, x in enumerate(indices)}
    return terms.substitute(term, places | {outcome.name: _PLACE})


def is_promising(goal: Goal) -> bool:
    """Whether the two sides have the same such parts, and no law would be lost with them."""
    if goal.claim.op not in terms.RELATIONS or any(x.ops & _OF_LAWS for x in goal.context.facts):
        return False
    logged = _logged(goal.claim)
    left, right = ({_shape(part) for part in _parts(side, logged)} for side in goal.claim.args)
    return bool(left) and left == right


def with_parts_named(draft: Draft) -> Proof:
    goal, context = draft.goal, draft.goal.context
    values: dict[str, Term | Lambda] = {}
    heads: dict[Term, Term] = {}
    signs, logged, scope = [], _logged(goal.claim), Scope(draft)
    for term, places in _parts(goal.claim, logged):
        if (shape := _shape((term, places))) not in heads:
            name = draft.fresh("Y", *heads.values()).name
            args = [*(terms.variable(f"place{count}") for count in range(len(places) - 1)), _PLACE]
            head = heads[shape] = Term("call", *args, name=name, indices=len(args) - 1)
            values[name] = Lambda(head, shape)
            if term in logged and scope.inside.entails(
                relation(terms.substitute(shape, {_PLACE.name: scope.outcome}), ">", 0)
            ):
                signs += [almost_all(relation(head, ">", 0), _PLACE)] * (len(args) == 1)
            elif len(args) == 1 and context.entails(relation(shape, ">=", 0)):
                signs.append(almost_all(relation(head, ">=", 0), _PLACE))

    def general(statement: Term) -> Term:
        known = ((part, heads.get(_shape(part))) for part in _parts(statement, logged))
        names = {term: Term("call", *at, name=x.name, indices=x.indices) for (term, at), x in known if x}
        return terms.replaced(statement, names)

    claim = general(goal.claim)
    hidden = forms.random_names(goal.claim) - forms.random_names(claim)
    require(bool(hidden), "no variable is left out")
    facts = [fact for fact in map(general, context.facts) if hidden.isdisjoint(fact.free)]
    plainer = Goal.start(claim, [*facts, *signs], context.integers)
    return with_instance(draft, plainer, draft.search.deeper, values).arithmetic()
