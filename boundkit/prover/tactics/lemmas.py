"""Using general statements: the user's lemmas, tangent lines, and standard bounds proved on demand."""

import itertools
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial

from flint import fmpq

from boundkit.kernel import rules
from boundkit.kernel.context import is_simple
from boundkit.kernel.faults import Rejected, require
from boundkit.kernel.goals import Goal
from boundkit.kernel.language import terms
from boundkit.kernel.language.claims import read_claim
from boundkit.kernel.language.operators import OPERATORS
from boundkit.kernel.language.terms import Term, relation, substitute
from boundkit.prover.tactics import analysis, logic, shapes
from boundkit.prover.tactics.draft import Draft, Proof, Tactic
from boundkit.prover.tactics.points.sampling import confirmed, first_of_tail, plausible, samples, value_at

MAX_INSTANCES = 12
BOUND_DEPTH = 6
_STIRLING = "(n + 1/2)*log(n) - n + log(2*pi)/2"
_STIRLING_BELOW = f"log(factorial(n)) >= {_STIRLING}"
_STIRLING_ABOVE = f"log(factorial(n)) <= {_STIRLING} + 1/(12*n)"
_ROUGHLY_ABOVE = "log(factorial(n)) <= (n + 1/2)*log(n) - n + 1"
# None of these is trusted: the tactics prove each one that a proof uses, inside its certificate.
_BOUNDS = {
    "n >= 1": [
        _STIRLING_BELOW,
        _STIRLING_ABOVE,
        f"log(factorial(n)) >= {_STIRLING} + 1/(12*n + 1)",
        _ROUGHLY_ABOVE,
        "harmonic(n) <= 1 + log(n)",
        "harmonic(n) <= log(n) + EulerGamma + 1/(2*n)",
        "harmonic(n, 2) >= pi**2/6 - 1/n",
    ],
    "n >= 0": [
        "harmonic(n) >= log(n + 1)",
        "harmonic(n) >= log(n + 1/2) + EulerGamma",
        "harmonic(n, 2) <= pi**2/6 - 1/(n + 1)",
    ],
    "0 <= k <= n": ["binomial(n, k) <= 2**n", "binomial(n, k) <= n**k/factorial(k)", "binomial(n, k) >= 1"],
    "0 < k < n": ["binomial(n, k) <= n**n/(k**k*(n - k)**(n - k))"],
    "x > 0": ["log(x) <= x - 1", "log(x) >= 1 - 1/x"],
    "0 <= 0": [
        "exp(x) >= 1 + x",
        "floor(x) <= x",
        "floor(x) >= x - 1",
        "ceiling(x) >= x",
        "ceiling(x) <= x + 1",
    ],
}


@dataclass(frozen=True)
class Lemma:
    goal: Goal
    steps: tuple[dict, ...] | None = None

    def add(self, draft: Draft, values: dict[str, Term]) -> Draft:
        """Make the lemma's claim at the values a fact of the draft."""
        premises = substitute(terms.conjunction(*self.goal.assumed), values)
        require(plausible(draft.goal, premises), "the lemma's assumptions fail")
        solver = draft.search.afresh(BOUND_DEPTH) if self.steps is None else lambda _: list(self.steps or ())
        fields = {
            "assuming": self.goal.assumed,
            "integers": sorted(self.goal.context.integers),
            "values": values,
        }
        return draft.step("lemma", solver, draft.search.aside, claim=self.goal.claim, **fields)


@cache
def _standard_bounds() -> list[Lemma]:
    pairs = ((read_claim(bound), read_claim(when)) for when, bounds in _BOUNDS.items() for bound in bounds)
    return [Lemma(Goal.start(claim, [when], claim.free & {"n", "k"})) for claim, when in pairs]


def stirling_bound(above: bool, sharp: bool) -> Lemma:
    """A bound on log(n!) for n >= 1."""
    claim = read_claim((_STIRLING_ABOVE if sharp else _ROUGHLY_ABOVE) if above else _STIRLING_BELOW)
    return next(lemma for lemma in _standard_bounds() if lemma.goal.claim is claim)


def match(draft: Draft, pattern: Term, term: Term, values: dict[str, Term]) -> dict[str, Term] | None:
    """Extend `values` so that the pattern becomes the term, solving where it is linear in one unknown."""
    unknown = [x for x in shapes.variables(pattern) if x.name not in values]
    if not unknown:
        return values
    if pattern.op == "variable":
        return values | {pattern.name: term}
    if (pattern.op, pattern.name, len(pattern.args)) == (term.op, term.name, len(term.args)):
        found: dict[str, Term] | None = values
        for general, given in list(zip(pattern.args, term.args, strict=True))[
            2 * (term.op in terms.BINDERS) :
        ]:
            found = None if found is None else match(draft, general, given, found)
        return found
    if len(unknown) == 1 and is_simple(pattern) and not (pattern.is_statement or term.is_statement):
        marker = terms.variable("_unknown")
        root = shapes.root_in(
            draft.normal(substitute(pattern, values | {unknown[0].name: marker}) - term), marker
        )
        return values | {unknown[0].name: root.term} if root else None
    return None


def _places(draft: Draft) -> list[Term]:
    written = list(terms.subterms(draft.goal.claim, under_binders=False))
    return list(dict.fromkeys([*written[::-1], *shapes.all_atoms(draft.goal.context, draft.gap)]))


def _instances(draft: Draft, lemma: Lemma) -> Iterator[dict[str, Term]]:
    names = [x.name for x in shapes.variables(terms.conjunction(lemma.goal.claim, *lemma.goal.assumed))]
    patterns = [
        p for p in terms.subterms(lemma.goal.claim, under_binders=False) if p.free and not is_simple(p)
    ]
    partial_values: list[dict[str, Term]] = []
    for pattern, place in itertools.product([lemma.goal.claim, *patterns[::-1]], _places(draft)):
        if pattern.op == place.op:
            for start in [{}, *partial_values[:MAX_INSTANCES]]:
                found = match(draft, pattern, place, start)
                partial_values += [found] if found and found not in partial_values else []
    for values in [{}, *sorted(partial_values, key=len, reverse=True)]:
        if set(names) - values.keys() <= draft.goal.names:
            yield {name: value for name, value in values.items() if value is not terms.variable(name)}


def apply_any(given: Sequence[Lemma], draft: Draft) -> Proof:
    """Add the instances of the user's lemmas that fit, and see what they give together or one at a time."""
    added, rest = [], draft.copy()
    for lemma in given:
        for values in itertools.islice(
            {repr(v): v for v in _instances(draft, lemma)}.values(), MAX_INSTANCES
        ):
            if substitute(lemma.goal.claim, values).text not in rest.goal.context.texts:
                with suppress(Rejected):
                    rest = lemma.add(rest.copy(), values)
                    added.append((lemma, values, rest.latest))
    require(bool(added), "no lemma fits")
    alone = [partial(_with_only, lemma, values, Draft.arithmetic) for lemma, values, _ in added]
    cancelled = [
        partial(_with_only, lemma, values, partial(logic.cancel, fact, atom))
        for lemma, values, fact in added
        for atom in (draft.gap_of(fact).atoms if fact.op in (*terms.INEQUALITIES, "Eq") else ())
        if atom.op != "variable" and atom.free and atom in shapes.all_atoms(draft.goal.context, draft.gap)
    ]
    return draft.first([*alone[:4], lambda _: rest.arithmetic(), *cancelled])


def _with_only(lemma: Lemma, values: dict[str, Term], then: Tactic, draft: Draft) -> Proof:
    return then(lemma.add(draft, values))


def library(draft: Draft) -> Proof:
    """Replace a function by a standard bound on it, where the samples say that the claim survives."""
    require(draft.op != "Eq" and bool(samples(draft.goal)), "nothing to judge a bound by")
    options: list[Tactic] = [partial(_bounded, *choice) for choice in _usable_bounds(draft)]
    if "factorial" in draft.gap.term.ops:
        options += [partial(_stirling, form) for form in itertools.islice(analysis.log_forms(draft), 1)]
    return draft.first(options[:4])


def _fitting_bounds(draft: Draft) -> Iterator[tuple[Lemma, dict[str, Term], Term, Term]]:
    """Each bound on a part of the claim, with its values, the gap that it leaves, and what it then takes."""
    for place, lemma in itertools.product(_places(draft), _standard_bounds()):
        pattern, bound = lemma.goal.claim.args
        same = (pattern.op, len(pattern.args)) == (place.op, len(place.args)) and place.free
        values = match(draft, pattern, place, {}) if same else None
        if values is None or substitute(pattern, values) is not place or lemma.goal in draft.search.failed:
            continue
        source = rules.gap(draft.goal.claim)[0]
        source = source if place in terms.subterms(source) else draft.gap.term
        weaker = shapes.replaced(source, {place: substitute(bound, values)})
        wanted = [*(substitute(f, values) for f in lemma.goal.assumed), relation(source, ">=", weaker)]
        yield lemma, values, weaker, terms.conjunction(*wanted, relation(weaker, ">=", 0))


def _usable_bounds(draft: Draft) -> Iterator[tuple[Lemma, dict[str, Term], Term]]:
    return (found[:3] for found in _fitting_bounds(draft) if confirmed(draft.goal, found[3]))


def late_library(draft: Draft) -> Proof:
    """In one integer: a standard bound may be good enough once the first values are set apart."""
    names = draft.goal.claim.free
    require(draft.op != "Eq" and len(names) == 1 and names <= draft.goal.context.integers, "not one integer")
    (name,) = names

    def works(wanted: Term, at: int) -> bool:
        return bool(value_at(wanted, {name: fmpq(at)}))

    starts = [first_of_tail(partial(works, wanted), 1) for *_, wanted in _fitting_bounds(draft)]
    late = relation(terms.variable(name), ">=", min(filter(None, starts), default=1))
    require(any(starts) and not draft.goal.context.entails(late), "no bound gains by a later start")
    return draft.cases(late, draft.by(library), draft.search.deeper)


def _bounded(lemma: Lemma, values: dict[str, Term], weaker: Term, draft: Draft) -> Proof:
    return _weakened(lemma, values, weaker, draft).close()


def _weakened(lemma: Lemma, values: dict[str, Term], weaker: Term, draft: Draft) -> Draft:
    fact = lemma.add(draft, values).latest
    draft.goal.context.require_defined(weaker)
    return draft.use(((draft.gap - draft.normal(weaker)) / draft.gap_of(fact), fact))


def _stirling(form: analysis.Form, draft: Draft) -> Proof:
    """Take logs and bound every factorial, once the cases where one of them is 0! are set apart."""
    for atom in (atom for atom in draft.gap.atoms if atom.op == "factorial"):
        if not draft.knows(atom.args[0], ">=", 1):
            return draft.cases(
                relation(atom.args[0], ">=", 1), draft.by(partial(_stirling, form)), draft.search.deeper
            )
    form.adopt(draft).restate(relation(draft.gap.term, draft.op, 0))
    while "factorial" in draft.gap.term.ops:
        choices = [choice for choice in _usable_bounds(draft) if "factorial" in choice[0].goal.claim.ops]
        require(bool(choices), "Stirling's bounds are too weak")
        tightest = [choice for choice in choices if "12" in choice[0].goal.claim.text] or choices
        _weakened(*(choices if len(draft.gap.term.free) > 1 else tightest)[0], draft)
    return draft.close()


def exponentiate(draft: Draft) -> Proof:
    """A gap that is a combination of logs is positive just where its exp is above 1."""
    core = draft.algebra.reduced(draft.gap).term
    require("log" in core.ops, "no log")
    whole = draft.normal(Term("exp", core))
    require(shapes.is_algebraic(whole) or "log" not in whole.term.ops, "the logs would stay")
    return draft.classical("exp is increasing", x=core, y=0).arithmetic(int(shapes.is_algebraic(whole)))


def sums_out_of_logs(draft: Draft) -> Proof:
    """The tactics for sums need a gap that is linear in them, which the exp of a gap in logs may be."""
    logs = [atom for atom in draft.gap.atoms if atom.op == "log" and atom.ops & shapes.BIG]
    line = shapes.linear_in(draft.gap, logs[0]) if len(logs) == 1 else None
    if line is None or draft.op == "Eq" or not draft.knows(line[0], "Ne"):
        raise Rejected("not the log of one sum")
    op = draft.op if draft.knows(line[0], ">") else draft.op.replace(">", "<")
    bound = (-line[1] / line[0]).term
    draft.have(relation(logs[0].args[0], op, draft.normal(Term("exp", bound)).term), draft.search)
    return _in_order(logs[0], bound, draft)


def tangents(draft: Draft) -> Proof:
    """Tell z3 that exp and log are increasing and lie beside their tangents at 0 and 1."""
    facts = [fact for fact in draft.goal.assumed if fact not in draft.search.spent]
    parts = (p for s in (draft.goal.claim, *facts) for p in terms.subterms(s, under_binders=False))
    found = [p for p in dict.fromkeys(parts) if p.op in ("exp", "log") and p.free and len(p.args) == 1]
    require(0 < len(found) <= 4 and len(draft.gap.term.text) < 200, "too many functions")
    require(not any(a.free and a.op in ("erf", "sin", "cos") for a in draft.gap.atoms), "z3 knows too little")
    options: list[Tactic] = [partial(_with_tangents, [part]) for part in found]
    options += [partial(_with_order, a, b) for a, b in itertools.combinations(found, 2) if a.op == b.op][:3]
    return draft.first(options + [partial(_with_tangents, found)] * (len(found) > 1))


def of_operators(draft: Draft) -> Proof:
    """Tell z3 the lemmas of the operators that have no tactics of their own, at the goal's arguments."""
    parts = terms.subterms(Term("And", draft.goal.claim, *draft.goal.assumed), under_binders=False)
    uses = list(dict.fromkeys(part for part in parts if part.op in ("atan", "erf")))
    require(0 < len(uses) <= 4, "no such operator, or too many")
    for op in sorted({use.op for use in uses}):
        arguments = [arg for use in uses if use.op == op for arg in use.args]
        for name, classical in OPERATORS[op].lemmas.items():
            names = sorted(read_claim(classical.claim).free)
            for values in itertools.permutations(arguments, len(names)):
                with suppress(Rejected):
                    draft = draft.copy().classical(name, **dict(zip(names, values, strict=True)))
    return draft.arithmetic()


def _with_tangents(parts: list[Term], draft: Draft) -> Proof:
    for part in parts:
        draft.classical(
            f"{part.op} lies {'above' if part.op == 'exp' else 'below'} its tangents", x=part.args[0]
        )
    return draft.arithmetic(0)


def _with_order(a: Term, b: Term, draft: Draft) -> Proof:
    x, y = (part.args[0] if part.op == "exp" else part for part in (a, b))
    return draft.classical("exp is increasing", x=x, y=y).arithmetic(0)


def _in_order(x: Term, y: Term, draft: Draft) -> Proof:
    return draft.classical("exp is increasing", x=x, y=y).arithmetic()


def inverses(draft: Draft) -> Proof:
    """Take the log of an assumption between two products, or the exp of one between logs."""
    for fact in draft.goal.assumed:
        if (
            fact.op not in terms.INEQUALITIES
            or fact in draft.search.spent
            or is_simple(fact)
            or fact.ops & shapes.DISCRETE
        ):
            continue
        own = Draft(draft.goal.showing(fact), draft.search)
        x, y, op = draft.algebra.reduced(own.gap).term, terms.ZERO, own.op
        if "log" in x.ops and shapes.is_algebraic(draft.normal(Term("exp", x))):
            new = relation(draft.normal(Term("exp", x)).term, op, 1)
        elif len(analysis.grouped_products(own.gap)) == 2 and (form := next(analysis.log_forms(own), None)):
            x, y = (Term("log", side.term) for side in form.sides or ())
            new = relation(form.value.term, op, 0)
        else:
            continue
        draft.have(new, draft.by(partial(_in_order, x, y)))
        return draft.spend(fact).cases(new, draft.search, draft.search)
    raise Rejected("no assumption to turn round")
