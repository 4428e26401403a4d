"""The rules that make theorems. Each hands the kernel a lemma with its steps, so none of this is trusted.

A theorem says that its hypotheses give its conclusion, for all values of the variables and unknown functions.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import NamedTuple

from boundkit.errors import InputError
from boundkit.kernel import congruence
from boundkit.kernel.faults import Inconclusive, Rejected
from boundkit.kernel.language import terms as kernel
from boundkit.theorems.evidence import NotEstablished, Undecided
from boundkit.theorems.logic import certificates, schemas
from boundkit.theorems.logic.certificates import CONGRUENCE, DEFINED, SPLIT, Step, Use
from boundkit.theorems.logic.terms import (
    TRUE,
    And,
    Function,
    If,
    Implies,
    Lambda,
    Meaning,
    Operand,
    Replacements,
    Sort,
    Sum,
    Symbol,
    Term,
    as_term,
    build,
    floor,
    fresh_variable,
    integer_names,
    kernel_values,
    log,
    sqrt,
    substitute,
    subterms,
    view,
    within,
)

PATIENCE = 120
"""Seconds for the prover. Far more than a step needs, so that a busy machine gives the same verdict."""
_FOR_THE_PROVER = {
    *[
        "number",
        "variable",
        "+",
        "*",
        "neg",
        "inverse_or_0",
        "log_or_0",
        "sqrt_or_0",
        "exp",
        "floor",
        "<",
        "<=",
        "Eq",
    ]
}


@dataclass(frozen=True, eq=False, repr=False)
class Theorem:
    """A statement that the kernel has derived from its hypotheses. The rules make it.

    It holds for all values of its variables and unknown functions.

    Attributes
    ----------
    conclusion : Term
        What it says.
    hypotheses : tuple[Term, ...]
        All that it assumes.
    rule : str
        The rule that gave it.
    premises : tuple[Theorem, ...]
        The theorems that it was derived from.
    name : str
        Its name in the outline of a proof, if any.

    Examples
    --------
    >>> from boundkit.theorems.logic import derive, reals
    >>> x, y = reals("x y")
    >>> derive(x * x >= 0).at(x=y + 1).conclusion
    0 ≤ (y + 1)·(y + 1)
    """

    conclusion: Term
    hypotheses: tuple[Term, ...]
    rule: str
    premises: tuple[Theorem, ...]
    use: Use  # the kernel's step that makes the conclusion a fact, where the hypotheses are facts
    name: str = ""
    trusts: tuple[str, ...] = ()

    @property
    def fixed(self) -> frozenset[Symbol]:
        """The variables and functions that the hypotheses speak of."""
        return frozenset().union(*(hypothesis.free for hypothesis in self.hypotheses))

    @property
    def consequent(self) -> Term:
        """The conclusion without its conditions."""
        formula = self.conclusion
        while formula.op == "=>":
            formula = formula.right
        return formula

    def at(self, **values: Meaning) -> Theorem:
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
        return replace(self, rule=rule or self.rule, premises=(self,), name=name, trusts=tuple(trusting))

    def __repr__(self) -> str:
        return f"{len(self.hypotheses)} hypotheses ⊢ {self.conclusion}"


class Each(NamedTuple):
    theorem: Theorem
    indices: tuple[Term, ...]


def _hypotheses(premises: Sequence[Theorem], without: Term | None = None) -> list[Term]:
    if not all(isinstance(premise, Theorem) for premise in premises):
        raise InputError("a premise must be a theorem")
    return list(dict.fromkeys(h for premise in premises for h in premise.hypotheses if h is not without))


def _proved(
    conclusion: Term,
    rule: str,
    steps: Sequence[Step | Use],
    premises: Sequence[Theorem] = (),
    hypotheses: Sequence[Term] | None = None,
) -> Theorem:
    """`steps` bring the facts from which the conclusion follows."""
    hypotheses = _hypotheses(premises) if hypotheses is None else hypotheses
    try:
        lemma = certificates.prove(conclusion.inner, [h.inner for h in hypotheses], [*steps, CONGRUENCE])
    except Inconclusive:
        raise Undecided(f"z3 could not decide `{conclusion}`") from None
    except Rejected as error:
        raise NotEstablished(f"`{conclusion}` does not follow from the facts given") from error
    return Theorem(conclusion, tuple(hypotheses), rule, tuple(premises), Use(lemma))


def general_lemma(theorem: Theorem) -> int:
    """A lemma that states this very theorem."""
    return (
        _proved(theorem.conclusion, "", [theorem.use], [theorem]) if theorem.use.values else theorem
    ).use.lemma


def _having(fact: kernel.Term, *steps: Step | Use) -> list[Step | Use]:
    return [{"rule": "have", "fact": fact}, DEFINED, *steps, CONGRUENCE]


def _for_any(indices: Sequence[Term], theorem: Theorem, **fixed: kernel.Term) -> list[Step | Use]:
    """Steps that take the indices of a ForAll to be new variables, and bring the theorem at those."""
    new = {index.inner.name: fresh_variable(index.sort).inner for index in indices}
    introduced = [{"rule": "introduce", "variable": variable} for variable in new.values()]
    return [*introduced, Use(general_lemma(theorem), new | fixed) if new or fixed else theorem.use]


def _opening(fact: kernel.Term, indices: Iterable[kernel.Term]) -> list[Step | Use]:
    steps: list[Step | Use] = []
    for index in indices:
        steps.append({"rule": "instance", "fact": fact, "at": index})
        fact = kernel.instance(fact, index)
    return steps


def _require(holds: bool, failure: str, *details: object) -> None:
    if not holds:
        raise NotEstablished(failure.format(*details))


def _require_arbitrary(indices: Iterable[Term], formulas: Iterable[Term]) -> None:
    for formula in formulas:
        if restricted := formula.free.intersection(indices):
            raise NotEstablished(
                f"{min(restricted, key=repr)} must be arbitrary, but `{formula}` restricts it"
            )


def closure(indices: Sequence[Term], formula: Operand) -> Term:
    closed = as_term(formula, "bool")
    for index in reversed(indices):
        closed = build("forall", index, closed)
    return closed


def assume(name: str, formula: Operand, for_all: Sequence[Term] = ()) -> Theorem:
    """Make a hypothesis. Every theorem that rests on it lists it.

    Parameters
    ----------
    name
        Its label in reports.
    formula
        What is assumed.
    for_all
        Variables at all of whose values it is assumed. That is every integer, so write a range as
        `Implies(within(j, 0, n), ...)`.

    Examples
    --------
    >>> from boundkit.theorems.logic import Function, assume, derive, integers
    >>> f, [j] = Function("f"), integers("j")
    >>> falling = assume("f falls", f(j + 1) <= f(j), [j])
    >>> derive(f(2) <= f(0), [falling.at(j=0), falling.at(j=1)])
    1 hypotheses ⊢ f(2) ≤ f(0)
    """
    hypothesis = closure(for_all, formula)
    steps = _opening(hypothesis.inner, (index.inner for index in for_all))
    return replace(_proved(as_term(formula), "assumed", steps, (), [hypothesis]), name=name)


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
    _require_arbitrary(indices, proof.hypotheses)
    kept = list(dict.fromkeys([*_hypotheses([theorem], without=hypothesis), *proof.hypotheses]))
    steps = [*_having(hypothesis.inner, *_for_any(indices, proof)), theorem.use]
    return _proved(theorem.conclusion, theorem.rule, steps, [theorem, proof], kept)


def instantiate(theorem: Theorem, replacements: Replacements) -> Theorem:
    values = kernel_values(replacements, *(statements := (theorem.conclusion, *theorem.hypotheses)))
    conclusion, *hypotheses = (view(kernel.substitute(part.inner, values, fold=True)) for part in statements)
    use = Use(general_lemma(theorem), values) if values else theorem.use
    return Theorem(conclusion, tuple(dict.fromkeys(hypotheses)), "instance", (theorem,), use)


def decide(goal: Term, facts: Sequence[Theorem], *, may_be_vacuous: bool = False) -> Theorem:
    """The goal must follow from the facts, and z3 must find them and the goal's conditions satisfiable."""
    theorem = follows(goal, facts)
    known = [fact.conclusion for fact in facts] + [h for h in theorem.hypotheses if h.op != "forall"]
    while goal.op == "=>" and not may_be_vacuous:
        known.append(goal.args[0])
        goal = goal.args[1]
    require_satisfiable(known, theorem.conclusion)
    return theorem


def follows(goal: Term, facts: Sequence[Theorem]) -> Theorem:
    return _proved(goal, "z3", [fact.use for fact in facts], facts, _hypotheses(facts))


def satisfiable(formulas: Sequence[Term]) -> bool | None:
    """None if z3 cannot tell."""
    statements = list(dict.fromkeys(formula.inner for formula in formulas))
    return congruence.satisfiable(
        statements, integer_names(name for part in statements for name in part.free)
    )


def require_satisfiable(hypotheses: Sequence[Term], goal: Term) -> None:
    consistent = satisfiable(hypotheses)
    if consistent is None:
        raise Undecided(f"z3 could not satisfy the hypotheses of `{goal}`")
    if not consistent:
        raise NotEstablished(f"the hypotheses of `{goal}` contradict each other")


def induct(claim: Term, n: Term, indices: Sequence[Term], base: Theorem, step: Theorem) -> Theorem:
    """`step` may assume the claim at n, for all `indices`."""
    _require(n.op == "variable" and n.sort == "int" and n not in set(indices), "cannot induct on {}", n)
    hypothesis = closure(indices, claim)
    kept = list(dict.fromkeys([*base.hypotheses, *_hypotheses([step], without=hypothesis)]))
    _require_arbitrary([n, *indices], kept)
    use, m = schemas.induction(n.inner, hypothesis.inner), fresh_variable("int").inner
    first, following = (
        kernel.substitute(part, use.values, fold=True) for part in schemas.induction_premises()
    )
    steps = [
        SPLIT,
        *_having(first, *_for_any(indices, base)),
        *_having(
            following,
            {"rule": "introduce", "variable": m},
            SPLIT,
            SPLIT,
            *_for_any(indices, step, **{n.inner.name: m}),
        ),
        use,
        *_having(hypothesis.inner),
        *_opening(hypothesis.inner, (index.inner for index in indices)),
    ]
    return _proved(Implies(n >= 0, claim), "induction", steps, [base, step], kept)


class Definition(Function):
    """A function with a body, which the kernel has accepted. Made by `define` and `recursive`."""

    def __init__(self, name: str, body: Lambda, previous: Function | None = None) -> None:
        gives = body.body.sort if previous is None else previous.gives
        super().__init__(name, [parameter.sort for parameter in body.parameters], gives)
        self.free = self.hidden = body.free - {previous}
        self.parameters, self.is_recursive = body.parameters, previous is not None
        earlier = {previous: lambda *rest: self(self.parameters[0] - 1, *rest)} if previous else {}
        self.body = substitute(body.body, earlier)
        self._function = kernel.Lambda(self(*self.parameters).inner, self.body.inner)
        certificates.define(self._function)

    @cached_property
    def equation(self) -> Theorem:
        equation = self(*self.parameters) == self.body
        return _proved(
            equation, "definition", _opening(self._function.for_all(equation.inner), self._function.head.args)
        )


def define(name: str, parameters: Sequence[Term], body: Operand) -> Definition:
    """Name a term, as a function of some of its variables.

    List the definition in `using` where a proof must look inside it.

    Parameters
    ----------
    name
        Its name in formulas.
    parameters
        Distinct variables.
    body
        Its value.

    Examples
    --------
    >>> from boundkit.theorems.logic import define, derive, reals
    >>> [x] = reals("x")
    >>> square = define("square", [x], x * x)
    >>> derive(square(x) >= 0, [square]).conclusion
    0 ≤ square(x)
    """
    return Definition(name, Lambda(parameters, body))


def recursive(
    name: str,
    parameters: Sequence[Term],
    first: Operand,
    step: Callable[[Function], Operand],
    gives: Sort = "int",
) -> Definition:
    """Define a function by recursion on its first parameter, an integer n.

    Parameters
    ----------
    name
        Its name in formulas.
    parameters
        Distinct variables, of which n is the first.
    first
        Its value at every n ≤ 0.
    step
        `step(previous)` is its value at n + 1, where `previous` is the function at n, and takes the other
        parameters. So the recursion always ends.
    gives
        `"int"`, `"real"` or `"bool"`.

    Examples
    --------
    >>> from boundkit.theorems.logic import induction, integers, recursive
    >>> [n] = integers("n")
    >>> triangle = recursive("triangle", [n], 0, lambda previous: previous() + n + 1)
    >>> induction(n, triangle(n) >= n).consequent
    n ≤ triangle(n)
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


@cache
def unfold(term: Term) -> Theorem:
    """A call equals its definition's body; a sum gives up its last term; a quotient leaves a remainder."""
    if term.op == "call" and isinstance(term.value, Definition):
        instance = instantiate(term.value.equation, dict(zip(term.value.parameters, term.args, strict=True)))
        return replace(instance, rule="definition", premises=())
    if term.op == "call" and term.value is floor:
        return _proved(
            within(term.args[0], term, term + 1), "definition", [schemas.rounding_down(term.inner)]
        )
    if term.op == "sum":
        index, start, stop, body = term.args
        shorter = Sum(index, start, stop - 1, body) + substitute(body, {index: stop - 1})
        return _proved(Implies(start < stop, term == shorter), "definition", [schemas.last_term(term.inner)])
    _require(term.op in ("div", "mod"), "`{}` has no definition", term)
    x, y = term.args
    division = Implies(y > 0, And(x == x // y * y + x % y, within(x % y, 0, y)))
    return Theorem(division, (), "definition", (), schemas.division(x.inner, y.inner))


def add_up(index: Term, start: Term, stop: Term, condition: Term, relation: Term, proof: Theorem) -> Theorem:
    """`proof` shows, under `condition`, that `relation` holds for each index in the range."""
    _require(relation.op in ("<=", "="), "only = and ≤ can be summed, not `{}`", relation)
    _require_arbitrary([index], [condition, *proof.hypotheses])
    total = build(relation.op, *(Sum(index, start, stop, side) for side in relation.args))
    use = schemas.adding_up(total.inner, as_term(condition, "bool").inner)
    steps = [*_having(use.assumptions[0], *_for_any([index], proof)), use]
    return _proved(Implies(condition, total), "summing", steps, [proof])


def exchange(double_sum: Term) -> Theorem:
    """The two sums of Sum(a, ..., Sum(b, ...)) in the other order. No limit may depend on a or b."""
    _require(double_sum.op == "sum" and double_sum.args[3].op == "sum", "`{}` is no double sum", double_sum)
    *outer, inner_sum = double_sum.args
    *inner, body = inner_sum.args
    _require(outer[0] is not inner[0], "the two sums have the same index")
    _require_arbitrary([outer[0], inner[0]], [*outer[1:], *inner[1:]])
    exchanged = build("sum", *inner, build("sum", *outer, body))
    return _proved(double_sum == exchanged, "exchanging sums", [schemas.exchanging(double_sum.inner)])


def certify(goal: Term, assuming: Sequence[Term] = ()) -> Theorem:
    """Prove a lemma about variables with boundkit's prover, which knows `log`, `exp` and `sqrt`.

    Its terms may have no sums and no unknown functions: take an instance afterwards, or use `by_prover`.

    Parameters
    ----------
    goal
        The statement to prove.
    assuming
        Conditions, none of which may have a part that could be undefined.

    Returns
    -------
    Theorem
        That the conditions imply the goal.

    Examples
    --------
    >>> from boundkit.theorems.logic import certify, log, reals
    >>> [x] = reals("x")
    >>> certify(log(x) <= x - 1, [x > 0]).consequent
    log(x) ≤ x - 1
    """
    from boundkit.prover import prove
    from boundkit.status import Status

    statement = Implies(And(*assuming), goal)
    for part in subterms(*assuming):
        if part.value in (log, sqrt) or (part.op == "/" and (part.right != 0) is not TRUE):
            raise InputError(f"`{part}` may be undefined, so it cannot be in an assumption: multiply out")
    for part in (part for part in (goal, *assuming) if not part.inner.ops <= _FOR_THE_PROVER):
        raise InputError(
            f"`{part}` cannot go to the prover: prove a lemma about variables, and use its instance"
        )
    symbols = {
        f"x{number}": part for number, part in enumerate(p for p in subterms(statement) if p.op == "variable")
    }
    names = {symbol.inner.name: kernel.variable(name) for name, symbol in symbols.items()}
    claim, *assumptions = (
        certificates.with_usual_operators(kernel.substitute(part.inner, names)).source
        for part in (goal, *assuming)
    )
    verdict = prove(claim, assumptions, [name for name, x in symbols.items() if x.sort == "int"], PATIENCE)
    if verdict.certificate is None or verdict.status != Status.PROVED:
        failure = Undecided if verdict.status == Status.UNKNOWN else NotEstablished
        raise failure(f"the prover's verdict on `{statement}` is {verdict.status}")
    lemma = certificates.add(
        {key: verdict.certificate[key] for key in ("claim", "assuming", "integers", "steps")}
    )
    use = Use(lemma, {name: symbol.inner for name, symbol in symbols.items()})
    premises = [step for assumption in use.assumptions for step in _having(assumption)]
    return _proved(statement, "prover", [*[SPLIT] * (statement is not goal), *premises, use])
