"""Reads a proof's outline, hypotheses, definitions and trusted base off the theorem itself."""

from collections.abc import Iterator
from dataclasses import replace

from boundkit.kernel.faults import Rejected
from boundkit.kernel.language import terms as kernel
from boundkit.prover import narration
from boundkit.theorems.evidence import NotEstablished
from boundkit.theorems.logic import certificates
from boundkit.theorems.logic.content import domain, require_content
from boundkit.theorems.logic.printing import abbreviated, as_name, is_mean
from boundkit.theorems.logic.rules import Definition, Theorem, general_lemma
from boundkit.theorems.logic.terms import TRUE, Function, Implies, Term, substitute, subterms
from boundkit.theorems.report import ClaimReport, Formula, Step

_DEFINED = "that no divisor is 0 and no log or sqrt is out of range: the logic gives such terms some value"
_READING = "that the formal statement, with its hypotheses and definitions, says what the claim says in words"


def formula(term: Term, name: str = "") -> Formula:
    return Formula(abbreviated(term, latex=False), abbreviated(term, latex=True), name)


def describe(theorem: Theorem, report: ClaimReport) -> ClaimReport:
    require_content(theorem)
    steps = list(_in_order(theorem))
    lemmas = [step for step in steps if step.name and step.rule != "assumed"]
    shown = [theorem.conclusion, *theorem.hypotheses, *(step.conclusion for step in lemmas)]
    names = _hypothesis_names(steps)
    try:
        data, checked = certificates.conclude(*statement_of(theorem))
    except Rejected as error:
        raise NotEstablished(f"the kernel did not accept `{theorem.conclusion}`: {error}") from None
    trusted = narration.trusted(checked, certificates.lemmas_behind(data).values())
    trusted += [item for step in steps for item in step.trusts]
    if _may_be_undefined(theorem.conclusion):
        trusted.append(_DEFINED)
    hypotheses = [formula(term, names.get(id(term), "")) for term in theorem.hypotheses]
    # A claim that words neither its assumptions nor its range must not seem to have none.
    unworded = () if report.scope else tuple(hypothesis.text for hypothesis in hypotheses)
    outline = [Step(s.name, s.rule, formula(s.conclusion)) for s in lemmas]
    return replace(
        report,
        formula=formula(theorem.conclusion),
        assumptions=report.assumptions or unworded,
        hypotheses=(*_whole_numbers(theorem), *hypotheses),
        definitions=tuple(_definitions(shown, set())),
        outline=tuple(dict.fromkeys(outline)),
        trusted=tuple(dict.fromkeys([*trusted, _READING])),
    )


def statement_of(theorem: Theorem) -> tuple[kernel.Term, list[kernel.Term], certificates.Use]:
    return (
        theorem.conclusion.inner,
        [hypothesis.inner for hypothesis in theorem.hypotheses],
        certificates.Use(general_lemma(theorem)),
    )


def _hypothesis_names(steps: list[Theorem]) -> dict[int, str]:
    """An instance of a hypothesis keeps its name."""
    names: dict[int, str] = {}
    for step in steps:
        if step.rule == "assumed" and not step.premises:
            names[id(step.hypotheses[0])] = step.name
        elif step.rule == "instance" and len(step.hypotheses) == len(step.premises[0].hypotheses):
            for new, old in zip(step.hypotheses, step.premises[0].hypotheses, strict=True):
                names.setdefault(id(new), names.get(id(old), ""))
    return names


def _whole_numbers(theorem: Theorem) -> list[Formula]:
    """That a variable or a function's value is an integer is a hypothesis too."""
    whole = sorted(
        (repr(symbol), isinstance(symbol, Function))
        for symbol in theorem.fixed | theorem.conclusion.free
        if (symbol.gives if isinstance(symbol, Function) else symbol.sort) == "int"
    )
    text = ", ".join(name + "(·)" * is_function for name, is_function in whole)
    latex = ", ".join(as_name(name, True) + r"(\cdot)" * is_function for name, is_function in whole)
    return [Formula(text, latex + r" \in \mathbb{Z}", "integers")] if whole else []


def _may_be_undefined(term: Term) -> bool:
    """A definition is given for all arguments, so only its body can be."""
    seen, stack = {term}, [term]
    while stack:
        for part in subterms(stack.pop()):
            if not isinstance(part.value, Definition):
                if domain(part) is not TRUE:
                    return True
            elif part.value.body not in seen:
                seen.add(part.value.body)
                stack.append(part.value.body)
    return False


def _in_order(theorem: Theorem) -> Iterator[Theorem]:
    """Every theorem of the proof, each after its premises."""
    seen, stack = {theorem}, [(theorem, iter(theorem.premises))]
    while stack:
        premise = next((premise for premise in stack[-1][1] if premise not in seen), None)
        if premise is None:
            yield stack.pop()[0]
        else:
            seen.add(premise)
            stack.append((premise, iter(premise.premises)))


def _definitions(terms: list[Term], seen: set[object]) -> Iterator[Formula]:
    for part in subterms(*terms):
        if is_mean(part) and "E" not in seen:
            seen.add("E")
            yield Formula(
                "E[X] = Σ(0 ≤ ω < N) p(ω)·X(ω), and Pr[A] = E[[A]], where [A] is 1 if A holds and 0 if not",
                r"\mathbf{E}[X] = \sum_{0 \le \omega < N} p(\omega) X(\omega), "
                r"\quad \Pr[A] = \mathbf{E}[[A]]",
            )
        if isinstance(function := part.value, Definition) and function not in seen:
            seen.add(function)
            equations = _equations(function)
            yield from _definitions(equations, seen)
            yield from map(formula, equations)


def _equations(function: Definition) -> list[Term]:
    call, body = function(*function.parameters), function.body
    if not function.is_recursive:
        return [call == body]
    n = function.parameters[0]
    following = substitute(call == body.args[2], {n: n + 1})
    return [Implies(n <= 0, call == body.args[1]), Implies(n >= 0, following)]
