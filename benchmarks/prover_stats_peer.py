"""What `sympy.stats` makes of a claim about random variables. None means undecided.

A variable with a named law gets it, and its means are evaluated. The others are symbolic: their variances and
covariances are written as means, which are expanded. An event A is A > 0.
"""

from collections.abc import Iterator
from typing import Any

import sympy
from sympy import stats
from sympy.stats.rv import RandomSymbol, random_symbols

from benchmarks.prover_peers import declared
from boundkit.kernel.language import terms
from boundkit.kernel.language.claims import MEANS, Vocabulary, read_claim
from boundkit.kernel.language.sympy_operations import Operation
from boundkit.kernel.language.sympy_terms import term_to_sympy


def with_sympy_stats(claim: dict[str, Any]) -> bool | None:
    """Evaluate or expand, put in the assumptions that are equations, and simplify; then `ask`."""
    random = {*claim.get("random", ()), *claim.get("events", ())}
    words = Vocabulary(is_open=True, events=frozenset(claim.get("events", ())))
    wholes = [read_claim(text, words) for text in (claim["claim"], *claim["assuming"])]
    if any(part.op == "entry" and part.name in random for part in terms.subterms(terms.conjunction(*wholes))):
        return None  # sympy has no family of random variables with a symbolic length
    statement, *facts = map(term_to_sympy, [wholes[0], *(p for w in wholes[1:] for p in terms.conjuncts(w))])
    symbols = {x for part in (statement, *facts) for x in part.free_symbols if x.is_Symbol}
    values = {x: RandomSymbol(x) if x.name in random else declared(x, claim) for x in symbols}
    values |= {x: RandomSymbol(x) > 0 for x in symbols if x.name in words.events}
    values |= dict(_with_laws(facts, values))
    plain = [fact for fact in facts if not isinstance(fact, Operation)]
    statement, *known = (_worked_out(part, values) for part in (statement, *plain))
    for fact in known:
        if isinstance(fact, sympy.Eq) and random_symbols(fact.lhs):
            statement = statement.subs(fact.lhs, fact.rhs)
    return _decided(statement, known, is_complete=not any(map(random_symbols, known)))


def _with_laws(facts: list[Any], values: dict[Any, Any]) -> Iterator[tuple[Any, Any]]:
    """sympy takes variables with laws to be independent, so several get them only if that is assumed."""
    laws = dict(fact.args for fact in facts if type(fact).__name__ == "Distributed")
    groups = [{*fact.args} for fact in facts if type(fact).__name__ == "Independent"]
    if len(laws) == 1 or any(laws.keys() <= group for group in groups):
        for x, law in laws.items():
            yield x, getattr(stats, type(law).__name__)(x.name, *(p.xreplace(values) for p in law.args))


def _worked_out(node: Any, values: dict[Any, Any]) -> Any:
    if not node.args:
        return values.get(node, node)
    name, args = type(node).__name__, [_worked_out(arg, values) for arg in node.args]
    if name == "Occurs":
        return args[0]
    if name not in MEANS:
        return node.func(*args)
    mean = getattr(stats, name)(*args)
    if all(hasattr(x.pspace, "distribution") for x in random_symbols(mean)):
        evaluators = {"Expectation": stats.E, "Probability": stats.P, "Variance": stats.variance}
        return evaluators.get(name, stats.covariance)(*args)
    mean = mean.rewrite(stats.Expectation) if name in ("Variance", "Covariance") else mean
    return mean.replace(lambda part: isinstance(part, stats.Expectation), lambda part: part.expand())


def _decided(statement: Any, known: list[Any], is_complete: bool) -> bool | None:
    """Each mean that is left is an unknown number. False counts only if no assumption was left unused."""
    if statement.is_Relational:
        statement = statement.func(sympy.simplify(sympy.expand(statement.lhs - statement.rhs)), 0)
    means = sympy.Tuple(statement, *known).atoms(stats.Expectation, stats.Probability)
    numbers = {mean: sympy.Dummy(real=True, nonnegative=_is_nonnegative(mean) or None) for mean in means}
    statement, *known = (part.xreplace(numbers) for part in (statement, *known))
    facts = sympy.And(*(fact for fact in known if not random_symbols(fact)))
    answer = sympy.ask(sympy.simplify(statement), facts)
    return answer if answer or is_complete else None


def _is_nonnegative(mean: Any) -> bool:
    body = mean.args[0].xreplace({x: sympy.Dummy(real=True) for x in random_symbols(mean)})
    return isinstance(mean, stats.Probability) or bool(body.is_nonnegative)
