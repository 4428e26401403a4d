"""The ways to write a proof. They only choose instances and call the rules."""

from collections.abc import Iterable, Sequence

from boundkit.errors import InputError
from boundkit.theorems.logic import rules
from boundkit.theorems.logic.rules import Definition, Each, Theorem
from boundkit.theorems.logic.terms import (
    And,
    Function,
    Implies,
    Lambda,
    Operand,
    Symbol,
    Term,
    as_term,
    build,
    exp,
    floor,
    log,
    reals,
    sqrt,
    substitute,
    subterms,
    within,
)

Fact = Theorem | Each | Definition
"""What `using` may list: a theorem, a `theorem.each(index)`, or a definition to unfold."""
ROUNDS = 4
TRANSLATION = "the translation of the bound from sympy (theorems/logic/sympy_terms.py)"


def derive(goal: Operand, using: Iterable[Fact] = (), when: Operand = True, name: str = "") -> Theorem:
    """Prove a goal from some facts, by arithmetic and logic.

    Sums are known to be linear. Otherwise z3 sees each fact only as it is written, so give the instances
    that the step needs.

    Parameters
    ----------
    goal
        The statement to prove.
    using
        The facts: theorems, `theorem.each(index)`, and definitions to unfold.
    when
        A condition, under which the goal is proved.
    name
        With a name, the step is listed in the outline of the proof.

    Returns
    -------
    Theorem
        That `when` implies `goal`, under the hypotheses of the facts.

    Raises
    ------
    NotEstablished
        If the goal does not follow, or if the facts and the condition contradict each other.
    Undecided
        If z3 gives up. Split the step, or use `algebra` or `scaled`.

    Examples
    --------
    >>> from boundkit.theorems.logic import assume, derive, reals
    >>> x, y = reals("x y")
    >>> derive(x + y > 1, [assume("x is large", x > 1)], when=y >= 0).consequent
    1 < x + y
    """
    statement = Implies(when, goal)
    return _named(rules.decide(statement, _instances(statement, using)), name)


def algebra(goal: Operand, using: Iterable[Theorem] = (), when: Operand = True, name: str = "") -> Theorem:
    """Prove a goal as `derive` does, with each call, sum and integer read as an unknown real number.

    z3 has a complete method for such problems, so use this for products and quotients. Terms are the same
    unknown only where they are written alike.

    Parameters
    ----------
    goal, when, name
        As for `derive`.
    using
        Theorems.

    Examples
    --------
    >>> from boundkit.theorems.logic import Function, algebra
    >>> f = Function("f")
    >>> algebra(2 * f(0) * f(1) <= f(0) ** 2 + f(1) ** 2).conclusion.left
    2·f(0)·f(1)
    """
    facts, unknowns = list(using), _Unknowns()
    statement = Implies(And(*(fact.conclusion for fact in facts)), Implies(when, goal))
    instance = unknowns.restored(rules.decide(unknowns.general(statement), []))
    return _named(rules.follows(Implies(when, goal), [instance, *facts]) if facts else instance, name)


def by_prover(
    goal: Term,
    assuming: Sequence[Term] = (),
    using: Iterable[Fact] = (),
    when: Operand = True,
    name: str = "",
) -> Theorem:
    """Have boundkit's prover derive a goal from some statements, and derive those from the facts.

    The prover knows `log`, `exp`, `sqrt` and `floor`. Other calls, sums and integers are unknown reals to it.

    Parameters
    ----------
    goal, using, when, name
        As for `derive`.
    assuming
        All that the prover is told.
    """
    unknowns = _Unknowns(kept=(log, exp, sqrt, floor))
    lemma = rules.certify(unknowns.general(goal), [unknowns.general(part) for part in assuming])
    proved = derive(goal, [unknowns.restored(lemma), derive(And(*assuming), using, when)], when)
    return proved.named(name, "prover") if name else proved


class _Unknowns:
    """Puts variables for the parts of a term that are not arithmetic, and puts those parts back."""

    def __init__(self, kept: Sequence[Function] = ()) -> None:
        self._kept = kept
        self._variables: dict[Term, Term] = {}

    def general(self, term: Term) -> Term:
        if term.op in ("variable", "call", "sum", "div", "mod") and term.value not in self._kept:
            if term not in self._variables:
                name = f"x{len(self._variables)}"
                self._variables[term] = Function(name, 0, "bool")() if term.sort == "bool" else reals(name)[0]
            return self._variables[term]
        return build(term.op, *map(self.general, term.args), value=term.value) if term.args else term

    def restored(self, theorem: Theorem) -> Theorem:
        pairs = (
            (x.value, Lambda([], term)) if x.op == "call" else (x, term)
            for term, x in self._variables.items()
        )
        return rules.instantiate(theorem, dict(pairs))


def induction(
    n: Term,
    goal: Operand,
    using: Iterable[Fact] = (),
    when: Operand = True,
    for_all: Sequence[Term] = (),
    name: str = "",
) -> Theorem:
    """Prove a goal for every n ≥ 0, by induction.

    Parameters
    ----------
    n
        An integer variable, which no hypothesis may restrict: put a restriction in `when`.
    goal, when, name
        As for `derive`.
    using
        The facts. They serve the step from n to n + 1 as they stand, and the base case with 0 for n.
    for_all
        Variables at any of whose values the step may use the claim at n. To use it under a sum, take
        `induction_hypothesis`.

    Examples
    --------
    >>> from boundkit.theorems.logic import Sum, induction, integers
    >>> j, n = integers("j n")
    >>> induction(n, 2 * Sum(j, 0, n, j) == n * (n - 1)).consequent.right
    n·(n - 1)
    """
    claim, facts = Implies(when, goal), list(using)
    hypothesis = induction_hypothesis(goal, when, for_all)
    at_zero = [_at_zero(fact, n) for fact in facts if n not in _fixed(fact)]
    first = substitute(claim, {n: 0})
    base = rules.decide(first, _instances(first, at_zero), may_be_vacuous=True)
    following = Implies(n >= 0, substitute(claim, {n: n + 1}))
    growing = [
        part for part in subterms(following, bound=False) if part.op == "sum" and n in part.args[2].free
    ]
    facts += [hypothesis, hypothesis.each(*for_all), *map(rules.unfold, growing)]
    step = rules.decide(following, _instances(following, facts))
    return _named(rules.induct(claim, n, for_all, base, step), name)


def induction_hypothesis(goal: Operand, when: Operand = True, for_all: Sequence[Term] = ()) -> Theorem:
    """What `induction`, given the same arguments, assumes in its step and then discharges."""
    return rules.assume("", Implies(when, goal), for_all)


def summed(
    index: Term,
    start: Operand,
    stop: Operand,
    relation: Term,
    using: Iterable[Fact] = (),
    when: Operand = True,
    name: str = "",
) -> Theorem:
    """Prove a relation for each index in `range(start, stop)`, and sum both its sides.

    Parameters
    ----------
    index
        An integer variable, which neither `when` nor a hypothesis may restrict.
    start, stop
        The first index, and the one after the last.
    relation
        An `==`, `<=` or `>=` between terms in the index.
    using, when, name
        As for `derive`.

    Examples
    --------
    >>> from boundkit.theorems.logic import integers, summed
    >>> j, n = integers("j n")
    >>> summed(j, 0, n, j <= n).conclusion
    Σ(0 ≤ j < n) j ≤ Σ(0 ≤ j < n) n
    """
    start, stop, relation, when = map(as_term, (start, stop, relation, when))
    pointwise = derive(relation, using, when=And(when, within(index, start, stop)))
    return _named(rules.add_up(index, start, stop, when, relation, pointwise), name)


def apply(
    lemma: Theorem, using: Iterable[Fact], indices: Sequence[Term] = (), only: Sequence[Theorem] = ()
) -> Theorem:
    """Prove each hypothesis of `lemma` from the facts, or `only` those of the given assumptions.

    A bound variable becomes the one of `indices` that has its name, or else the last of them.
    """
    facts, by_name = list(using), {index.value: index for index in indices}
    shared = {hypothesis for fact in facts if isinstance(fact, Theorem) for hypothesis in fact.hypotheses}
    wanted = [hypothesis for assumption in only or [lemma] for hypothesis in assumption.hypotheses]
    for hypothesis in [hypothesis for hypothesis in wanted if hypothesis not in shared]:
        chosen, body = [], hypothesis
        while body.op == "forall":
            variable, body = body.args
            chosen.append(by_name.get(variable.value, indices[-1] if indices else variable))
        proof = derive(rules.opened(hypothesis, chosen), facts)
        lemma = rules.discharge(lemma, hypothesis, proof, chosen)
    return lemma


def restated(
    theorem: Theorem, bound: Term, using: Iterable[Fact] = (), name: str = "this is the bound's definition"
) -> Theorem:
    """From X <= B, and facts that show B to equal `bound`, X <= bound. A looser bound is refused too."""
    left, right = theorem.conclusion.args
    same = derive(right == bound, using).named(name, trusting=[TRANSLATION])
    return derive(left <= bound, [theorem, same])


def _named(theorem: Theorem, name: str) -> Theorem:
    return theorem.named(name) if name else theorem


def _fixed(fact: Fact) -> frozenset[Symbol]:
    if isinstance(fact, Each):
        return fact.theorem.fixed
    return fact.fixed if isinstance(fact, Theorem) else frozenset()


def _at_zero(fact: Fact, n: Term) -> Fact:
    if isinstance(fact, Each):
        return fact if n in set(fact.indices) else rules.instantiate(fact.theorem, {n: 0}).each(*fact.indices)
    return rules.instantiate(fact, {n: 0}) if isinstance(fact, Theorem) else fact


def _instances(goal: Term, using: Iterable[Fact]) -> list[Theorem]:
    """The facts, with definitions unfolded and patterns matched, for a few rounds."""
    given = list(using)
    for fact in given:
        if not isinstance(fact, Theorem | Each | Definition):
            raise InputError(f"`{fact}` is no theorem: prove it with derive, or assume it")
    facts = {id(fact.conclusion): fact for fact in given if isinstance(fact, Theorem)}
    patterns = [fact for fact in given if isinstance(fact, Each)]
    listed = {fact for fact in given if isinstance(fact, Definition)}
    seen: set[Term] = set()
    newest = [goal, *(fact.conclusion for fact in facts.values())]
    for round_ in range(ROUNDS):
        calls = [part for part in subterms(*newest, bound=False) if part.op == "call" and part not in seen]
        seen.update(calls)
        found = [rules.unfold(call) for call in calls if _unfolds(call, listed, round_)]
        found += [instance for pattern in patterns for instance in _matches(pattern, calls)]
        newest = [fact.conclusion for fact in found if facts.setdefault(id(fact.conclusion), fact) is fact]
    return list(facts.values())


def _unfolds(call: Term, listed: set[Definition], round_: int) -> bool:
    """A recursive definition opens unasked at a number, and at n + 1."""
    if not isinstance(call.value, Definition):
        return False
    if not call.value.is_recursive:
        return call.value in listed
    n = call.args[0]
    is_successor = n.op == "+" and n.args[1].op == "constant" and n.args[1].value > 0
    return n.op == "constant" or is_successor or (call.value in listed and round_ == 0)


def _matches(pattern: Each, calls: list[Term]) -> Iterable[Theorem]:
    """Instances in which a call that takes all the indices as arguments becomes one of `calls`."""
    theorem, indices = pattern.theorem, set(pattern.indices)
    for trigger in subterms(theorem.conclusion, bound=False):
        if trigger.op != "call" or not indices or not indices <= set(trigger.args):
            continue
        for call in calls:
            pairs = list(zip(trigger.args, call.args, strict=True)) if call.value is trigger.value else []
            if pairs and all(old is new or not indices.isdisjoint(old.free) for old, new in pairs):
                yield rules.instantiate(theorem, {old: new for old, new in pairs if old in indices})
