"""An integral as a multiple of another, by a change of variable; above all, of one that the kernel knows."""

import itertools
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

from boundkit.kernel.faults import Rejected, require
from boundkit.kernel.integrals import integral
from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import Term, relation, substitute
from boundkit.kernel.limits import approach, limit
from boundkit.kernel.rational import Rational
from boundkit.prover.tactics.calculus import kinks
from boundkit.prover.tactics.calculus.primitives import slope
from boundkit.prover.tactics.draft import DEAD_ENDS, Clock, Draft, Proof
from boundkit.prover.tactics.probability.laws.equations import Equations
from boundkit.prover.tactics.probability.laws.integration import Piece

MAX_PATHS = 10


def kept[Result](draft: Draft, attempt: Callable[[Draft], Result]) -> Result:
    """The attempt's steps stay in the draft only if it succeeds."""
    found = attempt(trial := draft.copy())
    draft.goal, draft.steps = trial.goal, trial.steps
    return found


def by_straightening(x: Term, draft: Draft) -> Proof:
    return (kinks.straighten(draft, x) if draft.gap.scale else draft).arithmetic()


def by_substitution(piece: Piece, source: Term, path: Term, draft: Draft) -> Equations:
    """The path takes the piece's interval onto that of the source."""
    (whole, inside, x, integrand), rate = piece, slope(piece.inside, path, piece.x)
    falls = kinks.follows(inside, relation(rate.term, "<=", 0))
    image = terms.instance(source.args[0], path) * (-rate if falls else rate).term
    ratio = inside.algebra.normal(integrand / image)
    require(x.name not in ratio.term.free, "the integrands are not alike")
    other, same = integral(image, x, *whole.args[1:]), draft.by(partial(by_straightening, x))
    fields = {"term": source, "other": other, "variable": x, "value": path, "slope": "<" if falls else ">"}
    changed = draft.step("change_variable", draft.search.aside, same, **fields).latest
    draft.step("pointwise", same, term=whole, variable=x, compare="Eq", parts=[[ratio, image]])
    return [(Rational(1), draft.latest), (-draft.normal(ratio.term), changed)]


def inner_functions(piece: Piece) -> list[Term]:
    parts = terms.subterms(piece.integrand, under_binders=False)
    found = (part for part in parts if piece.x.name in part.free and part.op not in ("neg", "call"))
    return [*itertools.islice(dict.fromkeys((piece.x, *found)), MAX_PATHS)]


def _at_ends(draft: Draft, piece: Piece, function: Term) -> Iterator[Term]:
    """Its limits at the ends, where those are finite."""
    for end, side in zip(piece.integral.args[1:], (1, -1), strict=True):
        with suppress(Rejected):
            yield limit(
                draft.goal.context,
                substitute(function, {piece.x.name: approach(end, side, piece.x)}),
                piece.x.name,
            )


def by_table(draft: Draft, piece: Piece) -> Equations:
    for name, path, values in itertools.chain(
        _as_beta(draft, piece), _as_gamma(draft, piece), _as_wave(piece)
    ):
        with suppress(*DEAD_ENDS):
            return kept(draft, partial(_by_known, piece, name, path, values))
    raise Rejected("it is none of the known integrals")


def _by_known(piece: Piece, name: str, path: Term, values: dict[str, Rational], draft: Draft) -> Equations:
    known = draft.step("known_integral", draft.search.aside, name=name, values=values).latest
    *equations, (multiple, changed) = by_substitution(piece, known.args[0], path, draft)
    return [*equations, (multiple, changed), (-multiple, known)]


def _as_line(piece: Piece, u: Term, times: Term) -> tuple[Rational, Rational]:
    """Constants (a, b), if a + b*u is `times` the log-derivative in u of what is integrated du."""
    Clock.check()
    (_, inside, x, integrand), normal = piece, piece.inside.algebra.normal
    rate = slope(inside, u, x)
    density = (normal(integrand) / rate).term
    line = normal(times * slope(inside, density, x).term / (density * rate.term))
    b = slope(inside, line.term, x) / rate
    a = normal(line.term - b.term * u)
    require(x.name not in a.term.free | b.term.free, "it is no line")
    return a, b


def _as_gamma(draft: Draft, piece: Piece) -> Iterator[tuple[str, Term, dict[str, Rational]]]:
    for inner in inner_functions(piece):
        if len(ends := [*_at_ends(draft, piece, inner)]) == 1:
            with suppress(Rejected):
                a, b = _as_line(piece, inner - ends[0], inner - ends[0])
                require(bool(b.scale), "it does not fall off")
                yield "the gamma integral", (-b).term * (inner - ends[0]), {"a": a + 1}


def _as_beta(draft: Draft, piece: Piece) -> Iterator[tuple[str, Term, dict[str, Rational]]]:
    for inner in inner_functions(piece):
        for shape in (
            (inner**2,) if inner.op in ("sin", "cos") else (inner, 1 / inner)[: 1 + (inner.op == "+")]
        ):
            if len(ends := [*_at_ends(draft, piece, shape)]) == 2:
                with suppress(Rejected):
                    u = (shape - ends[0]) / draft.normal(ends[1] - ends[0]).term
                    a, b = _as_line(piece, u, u * (1 - u))
                    yield "the beta integral", u, {"a": a + 1, "b": -a - b + 1}


def _as_wave(piece: Piece) -> Iterator[tuple[str, Term, dict[str, Rational]]]:
    (_, inside, x, integrand), normal = piece, piece.inside.algebra.normal
    for wave in (part for part in inner_functions(piece) if part.op in ("sin", "cos")):
        if wave.op == "sin":
            yield "Dirichlet's integral", wave.args[0], {}
            continue
        bell = normal(integrand / wave)
        steepness = -slope(inside, (slope(inside, bell.term, x) / bell).term, x)
        if x.name not in steepness.term.free and steepness.scale:
            path = Term("sqrt", steepness.term) * x
            yield "the Fourier transform of a Gaussian", path, {"a": normal(wave.args[0] / path)}
