"""Which premises a step gets, at which values, and which it must not get."""

import pytest

from boundkit.notation.latex.syntax.formula import phrase_of
from boundkit.notation.meaning.inference import inferred
from boundkit.notation.meaning.settling import settled
from boundkit.notation.meaning.symbols import Context, Sort, Symbol
from boundkit.paper.argument.search import argue
from boundkit.paper.argument.selection import bearing_on
from boundkit.paper.asking import Asker
from boundkit.paper.document.formulas import Formula, Premise, Role

ROLES = {"let": Role.DEFINITION, "assume": Role.HYPOTHESIS, "known": Role.STEP}
SYMBOLS = {
    **dict.fromkeys("fghLH", Symbol(Sort.FUNCTION, stated=True)),
    **dict.fromkeys("AB", Symbol(Sort.MATRIX, stated=True)),
    **dict.fromkeys("XY", Symbol(Sort.NUMBER, random=True)),
}


def setting(step, *lines):
    """A line is `role: formula`, then `| general letters` and `| guard` if it has them."""
    rows = [[part.strip() for part in line.replace(":", " | ", 1).split(" | ")] for line in lines]
    texts = [step, *(text for row in rows for text in (row[1], *row[3:]))]
    context = inferred([phrase_of(text) for text in texts], Context(SYMBOLS))

    def read(text):
        return settled(phrase_of(text), context)

    premises = []
    for role, text, *rest in rows:
        source = Formula(0, ROLES[role], read(text), context, tex=text)
        general = frozenset(rest[0].split() if rest else ())
        premises.append(Premise(source.phrase, (source,), general, tuple(map(read, rest[1:]))))
    return Formula(1, Role.STEP, read(step), context), premises


def used(formula, premises, **options):
    """The premises that its proof needs, or None if it has no proof."""
    found = argue(formula, premises, Asker(), 20, **options)
    return [x.sources[0].tex for x in found.uses] if found.verdict.status == "proved" else None


@pytest.mark.parametrize(
    "case",
    [
        (r"f(2a) = 4a^2 + 1", r"let: f(x) = x^2 + 1 | x"),
        (r"\sum_{j=1}^n f(a_j) = 2\sum_{j=1}^n a_j^2", r"let: f(x) = 2x^2 | x"),
        (r"w_{s} - w_{s-1} = -c u_{s-1}", r"let: w_{t+1} = w_t - c u_t | t"),
        (r"f(3) = 9", r"let: f(x) = x^2 | x | x > 0"),
        (r"\frac{d}{dx} y = 2x", r"let: y = x^2"),
        (r"f'(a) = 3a^2", r"let: f(x) = x^3 | x"),
        (r"g(a + b) + 1 \le 2a + 2b + 1", r"known: g(x) \le 2x | x"),
        (r"\sum_{i=1}^n g(a_i) \le 2\sum_{i=1}^n a_i", r"known: g(x) \le 2x | x"),
        (r"g(c) \le 2c", r"known: g(x) \le 2x | x | x > 0", r"assume: c > 1"),
        (r"g(c) - g(d) \le 0", r"let: c = \arg\min_x g(x)"),
        (r"g(c) \ge g(1)", r"let: c = \arg\max_{x > 0} g(x)"),
        (r"\inf_{s > 0} e^{g(s)} = e^{\inf_{s > 0} g(s)}",),
        (r"u \le \inf_{s > 0} (g(s) + 1)", r"known: u \le g(x) | x | x > 0"),
        (
            r"\min_x \sum_{i=1}^T g_i(x) = \sum_{j=1}^T g_j(c_{T+1})",
            r"let: c_t = \arg\min_x \sum_{i=1}^{t-1} g_i(x) | t",
        ),
        (r"u \le w + 2", r"known: u \le v + 1", r"known: v \le w + 1"),
        (r"L(U, V) - L(U) = L(V \mid U)", r"known: L(S, T) = L(S) + L(T \mid S) | S T"),
        (
            r"\sum_{j=1}^m h(p_j q_j) \le 2 \sum_{j=1}^m p_j q_j",
            r"known: \sum_{i=1}^n h(a_i) \le 2 \sum_{i=1}^n a_i | a n",
        ),
        (r"\lim_{n \to \infty} \frac{g(n) + g(n)}{2} = \lim_{m \to \infty} g(m)",),
        (
            r"\frac1n \mathbb{E}[\sup_{u \in U} X g(u)] = \mathbb{E}[\sup_{v \in U} \frac{g(v) X}{n}]",
            r"assume: n \ge 1",
        ),
        (r"\arg\min_x (g(x) + x)^2 = \arg\min_x \left(g(x)^2 + 2 x g(x) + x^2\right)",),
        (r"\limsup_{n \to \infty} g(n) \le \limsup_{n \to \infty} 2n", r"known: g(x) \le 2x | x"),
    ],
)
def test_a_step_is_proved_from_just_the_premises_that_it_needs(case):
    formula, premises = setting(*case, r"known: z \le 7", r"let: r = z + 1")
    assert sorted(used(formula, premises)) == sorted(x.sources[0].tex for x in premises[:-2])


@pytest.mark.parametrize(
    "case",
    [
        (r"f(-3) = 9", r"let: f(x) = x^2 | x | x > 0"),
        (r"g(c) \le 2c", r"known: g(x) \le 2x | x | x > 0"),
        (r"g(c) \le 2c", r"known: g(x) \le 2x"),
        (r"\frac{d}{dx} y = 0", r"let: y = x^2"),
        (r"\frac{d}{dx} g(x) = 0", r"assume: g(x) = 1"),
        (r"\sum_{k=1}^n y = n y", r"let: y = k^2"),
        (r"\sum_{i=1}^n g(i) \le n", r"assume: g(i) \le 1"),
        (r"\limsup_{x \to 0} g(x) \le \limsup_{x \to 0} 1", r"assume: g(x) \le 1"),
        (r"\arg\min_x g(x) \le \arg\min_x \left(g(x) + x^2\right)",),
        (r"f(i) = \sum_{i=1}^n i^2", r"let: f(x) = \sum_{i=1}^n i x | x"),
        (r"g(1/2) \le 1", r"known: g(n) \le \sum_{i=1}^n 0 + 1 | n"),
        (r"s \le \sum_{i=1}^n b_i^2", r"known: s \le \sum_{i=1}^n a_i^2 | a", r"let: s = \sum_{i=1}^n a_i"),
        (r"g(Y) = \mathbb{E}[Y X]", r"let: g(c) = \mathbb{E}[c X] | c"),
        (r"h(A) \le 1", r"known: h(x) \le 1 | x"),
        (r"h(BA) = 1", r"known: h(AB) = 1"),
        (r"\log_{1/2} \limsup_{n \to \infty} g(n) \le \log_{1/2} \limsup_{n \to \infty} (g(n) + 1)",),
        (r"c \limsup_{n \to \infty} g(n) \le c \limsup_{n \to \infty} (g(n) + 1)",),
        (r"c \sup_{u \in U} g(u) = \sup_{u \in U} c g(u)",),
        (r"-\sup_{u \in U} g(u) = \sup_{u \in U} (-g(u))",),
        (r"\sup_{u \in U} g(u) + \sup_{u \in U} h(u) = \sup_{u \in U} (g(u) + h(u))",),
        (r"Y \mathbb{E}[X] = \mathbb{E}[Y X]",),
        (r"\mathbb{E}[Y] \mathbb{E}[X] = \mathbb{E}[Y X]",),
        (r"1 + \sum_{i=1}^n a_i = \sum_{i=1}^n (1 + a_i)",),
        (r"1 / \sum_{i=1}^n g(i) = \sum_{i=1}^n \frac{1}{g(i)}",),
        (r"g(c) \le g(-1)", r"let: c = \arg\min_{x > 0} g(x)"),
        (r"g(c) \le g(d)", r"let: c = \arg\max_x g(x)"),
        (r"\prod_{i=1}^n g(i) \le \prod_{i=1}^n (g(i) + 1)",),
        (r"\sup_{s > 0} g(s) \le g(s)",),
        (r"\sup_{s > 0} g(s) \le 1", r"assume: g(s) \le 1"),
        (r"u \le \inf_{s} g(s)", r"known: u \le g(x) | x | x > 0"),
        (r"g(X) = 1", r"let: g(c) = P[X = c] | c"),
        (r"u \le 0", r"known: u \le v", r"known: u \ge v + 1"),
    ],
)
def test_no_unsound_instance_is_used(case):
    assert used(*setting(*case)) is None


def test_a_definition_is_preferred_to_an_earlier_step():
    assert used(*setting(r"u + 1 = 2v + 1", r"known: u = v + v", r"let: u = 2v")) == ["u = 2v"]


def test_an_earlier_link_of_the_chain_is_no_premise():
    formula, premises = setting(r"v + 1 = u", r"known: u = v + 1")
    assert used(formula, premises) == ["u = v + 1"]
    formula.previous = premises[0].sources[0]
    assert used(formula, premises) is None


def test_an_uncertain_premise_binds_only_a_counterexample():
    formula, (premise,) = setting(r"g(c) \le 2c", r"known: g(x) \le 2x | x")
    doubtful = [premise._replace(certain=False)]
    assert used(formula, doubtful) is None
    assert formula.phrase in bearing_on(formula, doubtful)


@pytest.mark.parametrize(
    ("step", "conditions"),
    [
        (r"\frac1c + \frac1c = \frac{4}{2c}", ["Ne(c, 0)"]),
        (r"\ln \frac{1}{g(c)} = -\ln g(c)", ["Ne(g(c), 0)", "g(c) > 0"]),
        (r"\frac{c}{c} = 1", None),
        (r"\ln c^2 = 2 \ln c", None),
    ],
)
def test_values_are_presupposed_where_the_step_does_not_turn_on_them(step, conditions):
    found = argue(*setting(step), Asker(), 20)
    assert (found.verdict.status == "proved") == bool(conditions)
    assert not conditions or {x.text for x in found.presupposed} <= set(conditions)
    assert used(*setting(step), where_defined=True) == []


def test_a_theorem_of_the_catalogue_is_named():
    case = setting(r"\mathbb{E}[e^{s(X - \mathbb{E}[X])}] \le e^{s^2/8}", r"assume: 0 \le X \le 1")
    assert argue(*case, Asker(), 60).verdict.reason == "by the catalogue's hoeffding-lemma"
