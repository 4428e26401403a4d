"""Assumptions that need a value only where their premise holds, as a paper means them."""

from boundkit.kernel.language import terms
from boundkit.kernel.language.sorts import is_plainly_defined
from boundkit.kernel.language.terms import TRUE, Term
from boundkit.kernel.reading.problem import Problem
from boundkit.prover.written_point import statements_of


def guarded(problem: Problem) -> dict[str, str]:
    """Each assumption by the text that takes its place. That says the same wherever both have a value."""
    if not any("Implies" in text for text in problem.assuming):
        return {text: text for text in problem.assuming}
    facts, integers = statements_of(problem.stated)[1:], frozenset(problem.integers)
    return {
        text if (new := _guarded(fact, integers)) is fact else new.text: text
        for text, fact in zip(problem.assuming, facts, strict=True)
    }


def _guarded(fact: Term, integers: frozenset[str]) -> Term:
    if fact.op in ("And", "ForAll", "ForAllReal"):
        inside = integers | fact.args[1].free if fact.op == "ForAll" else integers
        return terms.rebuild(fact, lambda part: _guarded(part, inside))
    # A premise that may lack a value stays, since a choice would take it to have one.
    if fact.op != "Implies" or not is_plainly_defined(fact.args[0], integers):
        return fact
    premise, conclusion = fact.args
    is_total = is_plainly_defined(conclusion, integers)
    return fact if is_total else Term("ITE", premise, _guarded(conclusion, integers), TRUE)
