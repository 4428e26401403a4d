"""The only code that makes theorems. Trusted.

A theorem says that its hypotheses give its conclusion, for all values of the variables and unknown functions.

| rule | gives |
|---|---|
| `assume` | a formula, under itself as a hypothesis |
| `discharge` | a theorem without a hypothesis that has been proved |
| `instantiate` | a theorem with terms for variables, and Lambdas for unknown functions |
| `decide` | what z3 derives from other theorems |
| `detach` | the conclusion of an implication whose premises are theorems |
| `induct` | induction over the natural numbers |
| `unfold` | one step of a definition or a sum; what floor division is |
| `add_up` | sums of both sides of an equation or inequality |
| `exchange` | a double sum in the other order |
| `certify` | what boundkit's prover proves |
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import InitVar, dataclass
from functools import cached_property
from typing import Any, NamedTuple

from boundkit.errors import InputError
from boundkit.theorems.evidence import NotEstablished, Undecided
from boundkit.theorems.logic.solver import satisfiable
from boundkit.theorems.logic.terms import (
    TRUE,
    And,
    Function,
    If,
    Implies,
    Lambda,
    Sort,
    Sum,
    Term,
    as_term,
    build,
    fresh_variable,
    substitute,
    subterms,
    within,
)

#: Seconds for the prover. Far more than a step needs, so that a busy machine gives the same verdict.
PATIENCE = 120
_KERNEL = object()


@dataclass(frozen=True, eq=False, repr=False)
class Theorem:
    conclusion: Term
    hypotheses: tuple[Term, ...]
    rule: str
    premises: tuple[Theorem, ...]
    name: str
    trusts: tuple[str, ...]
    maker: InitVar[object]

    def __post_init__(self, maker: object) -> None:
        if maker is not _KERNEL:
            raise InputError("only the rules of the logic make theorems")

    @property
    def fixed(self) -> frozenset[Any]:
        """The variables and functions that the hypotheses speak of."""
        return frozenset().union(*(hypothesis.free for hypothesis in self.hypotheses))

    @property
    def consequent(self) -> Term:
        """The conclusion without its conditions."""
        formula = self.conclusion
        while formula.op == "=>":
            formula = formula.right
        return formula

    def at(self, **values: Any) -> Theorem:
        """The instance with these values for the variables and unknown functions of these names."""
        replacements = {}
        for name, value in values.items():
            found = [symbol for symbol in self.fixed | self.conclusion.free if repr(symbol) == name]
            if len(found) != 1:
                raise InputError(f"{len(found)} free variables are named {name} in `{self}`")
            replacements[found[0]] = value
        return instantiate(self, replacements)

    def each(self, *indices: Term) -> Each:
        """For `using`: this theorem at every value of `indices` that the goal and the other facts mention."""
        return Each(self, indices)

    def named(self, name: str, rule: str = "", trusting: Iterable[str] = ()) -> Theorem:
        """The same theorem, as a step of a proof's outline. `trusting` adds to what it trusts."""
        return _theorem(self.conclusion, rule or self.rule, [self], name=name, trusts=trusting)

    def __repr__(self) -> str:
        return f"{len(self.hypotheses)} hypotheses ⊢ {self.conclusion}"


class Each(NamedTuple):
    theorem: Theorem
    indices: tuple[Term, ...]


def _theorem(
    conclusion: Term,
    rule: str,
    premises: Sequence[Theorem] = (),
    hypotheses: Iterable[Term] | None = None,
    *,
    name: str = "",
    trusts: Iterable[str] = (),
) -> Theorem:
    if not all(isinstance(premise, Theorem) for premise in premises):
        raise InputError("a premise must be a theorem")
    if hypotheses is None:
        hypotheses = (hypothesis for premise in premises for hypothesis in premise.hypotheses)
    conclusion, distinct = as_term(conclusion, "bool"), tuple(dict.fromkeys(hypotheses))
    return Theorem(conclusion, distinct, rule, tuple(premises), name, tuple(trusts), _KERNEL)


def _require(holds: bool, failure: str, *details: object) -> None:
    if not holds:
        raise NotEstablished(failure.format(*details))


def _require_arbitrary(indices: Iterable[Term], formulas: Iterable[Term]) -> None:
    for formula in formulas:
        if restricted := formula.free.intersection(indices):
            raise NotEstablished(
                f"{min(restricted, key=repr)} must be arbitrary, but `{formula}` restricts it"
            )


def closure(indices: Sequence[Term], formula: Any) -> Term:
    closed = as_term(formula, "bool")
    for index in reversed(indices):
        closed = build("forall", index, closed)
    return closed


def assume(name: str, formula: Any, for_all: Sequence[Term] = ()) -> Theorem:
    """A hypothesis. Every theorem that rests on it lists it."""
    return _theorem(as_term(formula), "assumed", (), [closure(for_all, formula)], name=name)


def opened(hypothesis: Term, indices: Sequence[Term]) -> Term:
    """A hypothesis with `indices` in place of its bound variables."""
    for index in indices:
        _require(hypothesis.op == "forall", "`{}` binds no variable for {}", hypothesis, index)
        _require(
            index.op == "variable" and index.sort == hypothesis.args[0].sort, "{} cannot be bound", index
        )
        _require_arbitrary([index], [hypothesis])
        hypothesis = substitute(hypothesis.args[1], {hypothesis.args[0]: index})
    return hypothesis


def discharge(theorem: Theorem, hypothesis: Term, proof: Theorem, indices: Sequence[Term] = ()) -> Theorem:
    """`proof` shows the hypothesis at arbitrary `indices`."""
    _require(proof.conclusion is opened(hypothesis, indices), "`{}` does not prove `{}`", proof, hypothesis)
    _require_arbitrary(indices, proof.hypotheses)
    kept = [other for other in theorem.hypotheses if other is not hypothesis]
    return _theorem(theorem.conclusion, theorem.rule, [theorem, proof], [*kept, *proof.hypotheses])


def instantiate(theorem: Theorem, replacements: Mapping[Any, Any]) -> Theorem:
    values = {
        old: _as_lambda(new, old.takes) if isinstance(old, Function) else new
        for old, new in replacements.items()
    }
    hypotheses = [substitute(hypothesis, values) for hypothesis in theorem.hypotheses]
    return _theorem(substitute(theorem.conclusion, values), "instance", [theorem], hypotheses)


def _as_lambda(function: Callable[..., Any], takes: Sequence[Sort]) -> Lambda:
    if isinstance(function, Lambda):
        _require([p.sort for p in function.parameters] == list(takes), "the function must take {}", takes)
        return function
    parameters = [fresh_variable(sort) for sort in takes]
    return Lambda(parameters, function(*parameters))


def decide(goal: Term, facts: Sequence[Theorem], *, may_be_vacuous: bool = False) -> Theorem:
    """z3 must find the facts and the goal's conditions satisfiable, and their negation of the goal not."""
    theorem = _theorem(goal, "z3", facts)
    known = [fact.conclusion for fact in facts] + [h for h in theorem.hypotheses if h.op != "forall"]
    known = list(dict.fromkeys(known))
    failure = satisfiable([*known, ~goal])
    if failure is None:
        raise Undecided(f"z3 could not decide `{goal}`")
    if failure:
        raise NotEstablished(f"`{goal}` does not follow from the facts given")
    while goal.op == "=>" and not may_be_vacuous:
        known.append(goal.args[0])
        goal = goal.args[1]
    require_satisfiable(known, theorem.conclusion)
    return theorem


def require_satisfiable(hypotheses: Sequence[Term], goal: Term) -> None:
    consistent = satisfiable(hypotheses)
    if consistent is None:
        raise Undecided(f"z3 could not satisfy the hypotheses of `{goal}`")
    if not consistent:
        raise NotEstablished(f"the hypotheses of `{goal}` contradict each other")


def detach(implication: Theorem, facts: Sequence[Theorem]) -> Theorem:
    """From "the facts imply B", and the facts, B."""
    formula, premise = implication.conclusion, And(*(fact.conclusion for fact in facts))
    _require(
        formula.op == "=>" and formula.args[0] is premise, "`{}` does not start from `{}`", formula, premise
    )
    return _theorem(formula.args[1], "z3", [implication, *facts])


def induct(claim: Term, n: Term, indices: Sequence[Term], base: Theorem, step: Theorem) -> Theorem:
    """`step` may assume the claim at n, for all `indices`."""
    _require(n.op == "variable" and n.sort == "int" and n not in set(indices), "cannot induct on {}", n)
    _require(base.conclusion is substitute(claim, {n: 0}), "`{}` is not the base case", base)
    _require(step.conclusion is Implies(n >= 0, substitute(claim, {n: n + 1})), "`{}` is not the step", step)
    hypothesis = closure(indices, claim)
    kept = [*base.hypotheses, *(other for other in step.hypotheses if other is not hypothesis)]
    _require_arbitrary([n, *indices], kept)
    return _theorem(Implies(n >= 0, claim), "induction", [base, step], kept)


class Definition(Function):
    """A function with a body. Made by `define` and `recursive`, which cannot define a contradiction."""

    def __init__(self, name: str, body: Lambda, previous: Function | None = None) -> None:
        gives = body.body.sort if previous is None else previous.gives
        super().__init__(name, [parameter.sort for parameter in body.parameters], gives)
        self._body, self._previous = body, previous
        self.free = self.hidden = body.free - {previous}
        self.parameters, self.is_recursive = body.parameters, previous is not None

    @cached_property
    def body(self) -> Term:
        return self.body_at(*self.parameters)

    def body_at(self, *arguments: Term) -> Term:
        body = self._body
        if self._previous is None:
            return body(*arguments)
        earlier = _as_lambda(lambda *rest: self(arguments[0] - 1, *rest), self._previous.takes)
        return substitute(
            body.body, {**dict(zip(body.parameters, arguments, strict=True)), self._previous: earlier}
        )


def define(name: str, parameters: Sequence[Term], body: Any) -> Definition:
    """A name for `body`. List it in `using` where a proof must look inside."""
    return Definition(name, Lambda(parameters, body))


def recursive(
    name: str, parameters: Sequence[Term], first: Any, step: Callable[[Function], Any], gives: Sort = "int"
) -> Definition:
    """f(0, ...) = first, and f(n + 1, ...) = step(previous), where n is the first parameter.

    `previous` is f(n, ...) as a function of the other parameters, so the recursion always ends.
    """
    if not parameters or as_term(parameters[0]).sort != "int":
        raise InputError(f"{name} must recur on an integer, its first parameter")
    n, *others = parameters
    previous = Function("previous", [other.sort for other in others], gives)
    following = substitute(as_term(step(previous), gives), {n: n - 1})
    body = Lambda(parameters, If(n <= 0, as_term(first, gives), following))
    if previous in body.body.hidden:
        raise InputError(f"{name} must recur directly, and not through another definition")
    return Definition(name, body, previous)


def _known(name: str, gives: Sort = "real") -> Function:
    """A function with its usual meaning, for which nothing can be substituted."""
    function = Function(name, ["real"], gives)
    function.free = frozenset()
    return function


# z3 knows nothing of these: only what `certify` and `unfold` say of them can be used.
log, exp, sqrt, floor = _known("log"), _known("exp"), _known("sqrt"), _known("floor", "int")


def unfold(term: Term) -> Theorem:
    """A call equals its definition's body; a sum gives up its last term; a quotient leaves a remainder."""
    if term.op == "call" and isinstance(term.value, Definition):
        return _theorem(term == term.value.body_at(*term.args), "definition")
    if term.op == "call" and term.value is floor:
        return _theorem(within(term.args[0], term, term + 1), "definition")
    if term.op == "sum":
        index, start, stop, body = term.args
        shorter = Sum(index, start, stop - 1, body) + substitute(body, {index: stop - 1})
        return _theorem(Implies(start < stop, term == shorter), "definition")
    _require(term.op in ("div", "mod"), "`{}` has no definition", term)
    x, y = term.args
    return _theorem(Implies(y > 0, And(x == x // y * y + x % y, within(x % y, 0, y))), "definition")


def add_up(index: Term, start: Term, stop: Term, condition: Term, relation: Term, proof: Theorem) -> Theorem:
    """`proof` shows, under `condition`, that `relation` holds for each index in the range."""
    expected = Implies(And(condition, within(index, start, stop)), relation)
    _require(proof.conclusion is expected, "`{}` does not prove `{}`", proof, expected)
    _require(relation.op in ("<=", "="), "only = and ≤ can be summed, not `{}`", relation)
    _require_arbitrary([index], [condition, *proof.hypotheses])
    sides = [Sum(index, start, stop, side) for side in relation.args]
    return _theorem(Implies(condition, build(relation.op, *sides)), "summing", [proof])


def exchange(double_sum: Term) -> Theorem:
    """The two sums of Sum(a, ..., Sum(b, ...)) in the other order. No limit may depend on a or b."""
    _require(double_sum.op == "sum" and double_sum.args[3].op == "sum", "`{}` is no double sum", double_sum)
    *outer, inner_sum = double_sum.args
    *inner, body = inner_sum.args
    _require(outer[0] is not inner[0], "the two sums have the same index")
    _require_arbitrary([outer[0], inner[0]], [*outer[1:], *inner[1:]])
    return _theorem(double_sum == build("sum", *inner, build("sum", *outer, body)), "exchanging sums")


def certify(goal: Term, assuming: Sequence[Term] = ()) -> Theorem:
    """`assuming` implies `goal`, by boundkit's prover, which knows `log`, `exp` and `sqrt`."""
    from boundkit.prover import prove
    from boundkit.status import Status

    statement = Implies(And(*assuming), goal)
    # The prover leaves out points where an assumption is undefined; here every term has some value.
    for part in subterms(*assuming):
        if part.value in (log, sqrt) or (part.op == "/" and (part.right != 0) is not TRUE):
            raise InputError(f"`{part}` may be undefined, so it cannot be in an assumption: multiply out")
    symbols = [part for part in subterms(statement) if part.op == "variable"]
    names = {symbol: f"x{number}" for number, symbol in enumerate(symbols)}
    verdict = prove(
        _as_claim(goal, names),
        assuming=[_as_claim(assumption, names) for assumption in assuming],
        integers=[names[symbol] for symbol in symbols if symbol.sort == "int"],
        timeout=PATIENCE,
    )
    if verdict.status != Status.PROVED:
        failure = Undecided if verdict.status == Status.UNKNOWN else NotEstablished
        raise failure(f"the prover's verdict on `{statement}` is {verdict.status}")
    return _theorem(statement, "prover", trusts=verdict.trusted)


def _as_claim(term: Term, names: Mapping[Term, str]) -> str:
    """The text of a claim for the prover. Text, since sympy would cancel x/x before the prover saw it."""
    if term.op == "variable" and term.sort != "bool":
        return names[term]
    if term.op == "constant" and term.sort != "bool":
        return f"({term.value})"
    parts = [_as_claim(arg, names) for arg in term.args]
    if term.op in ("+", "-", "*", "/"):
        return f"({parts[0]} {term.op} {parts[1]})"
    if term.op in ("<", "<="):
        return f"{parts[0]} {term.op} {parts[1]}"
    if term.op == "=":
        return f"Eq({parts[0]}, {parts[1]})"
    if term.op == "call" and term.value in (log, exp, sqrt, floor):
        return f"{term.value.name}({parts[0]})"
    raise InputError(f"`{term}` cannot go to the prover: prove a lemma about variables, and use its instance")
