"""Arithmetic, cases, equations and induction."""

from dataclasses import replace
from itertools import chain
from typing import Annotated

from boundkit.kernel import congruence as congruences
from boundkit.kernel.context import Context
from boundkit.kernel.faults import Inconclusive, Rejected, require
from boundkit.kernel.fields import (
    Expression,
    Statement,
    Variable,
    as_any,
    as_expression,
    as_statement,
    as_values,
    list_of,
    pair_of,
    plain,
)
from boundkit.kernel.goals import Goal, instantiate
from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import Term, relation, substitute
from boundkit.kernel.rules.registry import rule
from boundkit.kernel.signs import EFFORTS


@rule
def defined(goal: Goal) -> list[Goal]:
    """A claim must have a value before it is proved.

    - Needs: the claim is defined. At the start, and in a `have`, `lemma` or `monotone`, this comes before any
      rule that works on the claim; but `split` and `introduce` may leave it to the parts of an `And`, `ITE`
      or `ForAll`.
    - Leaves: the claim.
    """
    return [goal.showing(goal.claim)]


@rule
def arithmetic(goal: Goal) -> list[Goal]:
    """Close a goal about numbers.

    - Needs: the claim follows by normal forms, balls or z3, with each function as an unknown that obeys its
      basic facts.
    - Leaves: nothing.
    """
    require(goal.context.entails(goal.claim, len(EFFORTS) - 1), f"{goal.claim} does not follow by arithmetic")
    return []


def _with_limits_closed(term: Term) -> Term:
    """A limit depends on where its term is undefined, which z3 is not told. So it is made an unknown."""
    if term.op != "Limit":
        return terms.rebuild(term, _with_limits_closed) if "Limit" in term.ops else term
    names = sorted(name for name, (op, _, _) in term.symbols if op == "variable" and name in term.free)
    return Term("call", *map(terms.variable, names), name=f"`{term.text}`")


@rule
def congruence(goal: Goal) -> list[Goal]:
    """Close a goal with unknown functions.

    - Needs: each part of the claim is a fact, or z3 derives it from the facts without quantifiers, knowing
      that equal arguments give equal values and that finite sums are linear.
    - Leaves: nothing.
    """
    claim = goal.claim
    wanted = [*map(_with_limits_closed, goal.context.lacking(claim))]

    def follows(context: Context, attempts: int) -> bool | None:
        usable = [_with_limits_closed(fact) for fact in context.facts if fact.op not in terms.QUANTIFIERS]
        return congruences.follows(wanted, usable, context.integers, attempts)

    if not wanted or any(follows(near, 1) for near in goal.context.narrowed(claim)):
        return []
    if (answer := follows(goal.context, congruences.ATTEMPTS)) is None:
        raise Inconclusive(f"z3 could not decide {claim}")
    if not answer:
        raise Rejected(f"{claim} does not follow from the facts given")
    return []


@rule
def have(goal: Goal, fact: Statement) -> list[Goal]:
    """The fact's own proof has to show that it is defined.

    - Leaves: the fact; go on.
    """
    return [replace(goal, claim=fact, defined=False), goal.knowing(fact)]


@rule
def cases(goal: Goal, condition: Statement, otherwise: Statement) -> list[Goal]:
    """Proof by two cases.

    - Needs: one of them holds.
    - Leaves: the claim given each.
    """
    goal.context.require_defined(condition, otherwise)
    if otherwise is not Term("Not", condition):
        goal.context.require(Term("Or", condition, otherwise), "a split into cases")
    return [goal.assuming(condition), goal.assuming(otherwise)]


def opening(goal: Goal) -> Term:
    """The claim, to be taken apart. If it is not yet known to be defined, its parts must each show that."""
    claim = goal.claim
    if not goal.defined and claim.op != "And":
        require(claim.op in ("ForAll", "ForAllReal", "ITE"), "the claim was not yet shown to be defined")
        frame = Term(claim.op, terms.TRUE, *claim.args[1:]) if claim.op != "ITE" else claim.args[0]
        goal.context.require_defined(frame)
    return claim


@rule
def split(goal: Goal) -> list[Goal]:
    """Take a compound claim apart.

    - Needs: the claim is `And`, `Eq`, `Implies`, `ITE`, or `ForAll` over integers.
    - Leaves: its parts; `<=` and `>=`; the conclusion given the premise; each branch given its case; the body
      at a new integer.
    """
    claim = opening(goal)
    if claim.op == "ForAll":
        index = terms.fresh_variable(claim.args[1].name, goal.names)
        return [replace(goal.with_integer(index, *claim.args[2:]), claim=terms.instance(claim, index))]
    if claim.op == "ITE":
        test, then, otherwise = claim.args
        return [
            replace(goal.assuming(test), claim=then),
            replace(goal.assuming(Term("Not", test)), claim=otherwise),
        ]
    if claim.op == "Implies":
        return [replace(goal.assuming(claim.args[0]), claim=claim.args[1])]
    require(claim.op in ("And", "Eq"), f"{claim} has no parts")
    parts = claim.args if claim.op == "And" else [Term(op, *claim.args) for op in ("<=", ">=")]
    return [replace(goal, claim=part) for part in parts]


def known(goal: Goal, fact: Term, kind: str) -> Term:
    """The text only picks a fact out. What is used is the fact itself, never a second reading of it."""
    candidates = [known for known in goal.context.facts if known.op == fact.op and known.op.startswith(kind)]
    found = (
        fact if fact in candidates else next((f for f in candidates if as_statement(f.text) is fact), None)
    )
    if found is None:
        raise Rejected(f"{fact} is not a known {kind}")
    return found


@rule
def branch(goal: Goal, choice: Annotated[Term, as_any], taken: Annotated[bool, plain(bool)]) -> list[Goal]:
    """A Piecewise equals the branch that is taken, and so does the statement ITE, if that is a fact.

    - Needs: the choice is a `Piecewise`, or an `ITE` that is a fact; its condition holds if `taken`, and else
      fails.
    - Leaves: go on: it is that branch.
    """
    require(choice.op in terms.CHOICES, f"{choice} has no branches")
    if choice.op == "ITE":
        choice = known(goal, choice, "ITE")
    else:
        goal.context.require_defined(choice)
    test, value = choice.args[0], choice.args[1 if taken else 2]
    goal.context.require(test if taken else Term("Not", test), "taking a branch")
    return [goal.knowing(value if value.is_statement else relation(choice, "Eq", value))]


def gap(statement: Term) -> tuple[Term, str]:
    """Write a relation as `gap > 0`, `gap >= 0` or `Eq(gap, 0)`."""
    require(statement.op in terms.RELATIONS - {"Ne"}, f"{statement} is not an equation or an inequality")
    large, small = reversed(statement.args) if statement.op[0] == "<" else statement.args
    return large - small, statement.op.replace("<", ">")


_MULTIPLES = list_of(pair_of(as_expression, as_statement, "each of the facts is [multiplier, statement]"))


@rule
def combine(
    goal: Goal, rest: Statement, times: Expression, facts: Annotated[list[tuple[Term, Term]], _MULTIPLES]
) -> list[Goal]:
    """The claim's gap is `times` the gap of `rest`, plus multiples of the gaps of known facts.

    - Needs: the claim's gap (large side minus small) is `times` that of `rest` plus multiples of those of
      facts, with the right signs.
    - Leaves: `rest`.
    """
    context, left, parts = goal.context, goal.showing(rest), [(times, rest), *facts]
    for _, fact in facts:
        context.require_defined(fact)
        context.require(fact, "a combination")
    remainder, wanted = gap(goal.claim)
    for multiplier, statement in parts:
        value, op = gap(statement)
        context.require_defined(multiplier)
        if op != "Eq":
            require(wanted != "Eq", "an equation follows only from equations")
            context.require(relation(multiplier, ">=", 0), "a combination")
        remainder -= multiplier * value
    is_zero = any(
        not each.algebra.normal(remainder).scale for each in chain(context.narrowed(remainder), [context])
    )
    require(is_zero, "the combination does not add up to the claim")
    strict = (context.entails(relation(c, ">", 0), 1) for c, statement in parts if gap(statement)[1] == ">")
    require(
        wanted != ">" or any(strict), "a strict inequality needs a strict part with a positive multiplier"
    )
    return [left]


@rule
def logs(goal: Goal) -> list[Goal]:
    """Take logarithms of both sides.

    - Needs: both sides are positive.
    - Leaves: the same relation between their logs.
    """
    require(goal.claim.op in terms.RELATIONS, f"{goal.claim} has no sides")
    return [goal.showing(Term(goal.claim.op, *(Term("log", side) for side in goal.claim.args)))]


@rule
def rewrite(goal: Goal, old: Expression, new: Expression) -> list[Goal]:
    """Put equals for equals.

    - Needs: they are equal.
    - Leaves: the claim with `new` for `old`, outside sums and products.
    """
    goal.context.require_defined(old, new)
    goal.context.require(relation(old, "Eq", new), "rewriting")

    def change(term: Term) -> Term:
        return new if term is old else term if term.op in terms.BINDERS else terms.rebuild(term, change)

    return [goal.showing(change(goal.claim))]


@rule
def substitute_(goal: Goal, variable: Variable, value: Expression) -> list[Goal]:
    """Eliminate a variable.

    - Needs: they are equal; the value does not hold the variable; for an integer, the value is an integer
      without any facts.
    - Leaves: the goal with the value in the variable's place.
    """
    x, new = variable, value
    require(x.name not in new.free, f"{new} mentions {x}")
    goal.context.require_defined(new)
    goal.context.require(relation(x, "Eq", new), "a substitution")
    if x.name in goal.context.integers:
        anywhere = Context((), goal.context.integers)
        instantiate(anywhere, [x.name], {x.name: new})
    claim, *facts = (substitute(statement, {x.name: new}) for statement in (goal.claim, *goal.context.facts))
    assumed = tuple(substitute(statement, {x.name: new}) for statement in goal.assumed)
    changed = Goal(claim, assumed, Context((), goal.context.integers).given(*facts), goal.defined)
    total = new.ops <= {"number", "variable", "+", "*", "neg"}
    return [changed if total else changed.assuming(relation(new, "Eq", new))]  # this keeps it defined


@rule
def induction(
    goal: Goal,
    measure: Expression,
    when: Statement,
    otherwise: Statement,
    smaller: Annotated[list[dict[str, Term]], list_of(as_values)],
) -> list[Goal]:
    """If the claim failed where the assumptions hold, it would fail at a point of least measure.

    - Needs: the measure is an integer >= 0; `when` or `otherwise` holds; `smaller` gives integers integer
      values.
    - Leaves: the claim given `otherwise`; given `when`, that each substitution in `smaller` keeps the
      assumptions and lowers the measure; the claim given `when` and the claim at each substitution.
    """
    instantiate(goal.context, ["measure"], {"measure": measure})
    goal.context.require(relation(measure, ">=", 0), "an induction")
    step, base = cases(goal, when, otherwise)
    premises, hypotheses = [], []
    for at in smaller:
        instantiate(step.context, goal.context.integers & at.keys(), at)
        premises += [
            *(substitute(fact, at) for fact in goal.assumed),
            relation(substitute(measure, at), "<", measure),
        ]
        hypotheses.append(substitute(goal.claim, at))
    return [base, step.showing(terms.conjunction(*premises)), step.assuming(*hypotheses)]
