r"""Phrases: formulas as an author wrote them, before anything is known of their letters.

A phrase is a `Term`, so it can be compared, searched and substituted into, but its operators are not the
kernel's. A letter is a `variable` named by its LaTeX, as `x`, `\hat{\theta}`, `\mathbf{w}^{*}`, `x'` or
`\gamma_{\mathrm{min}}` are. Nothing else has a name.

| written                          | phrase                                                              |
|----------------------------------|---------------------------------------------------------------------|
| numbers, `\infty`, `+ - / ^`     | number, oo, +, neg, /, **                                           |
| `a b`, `u \cdot v`               | *(a, b) in the written order; dot(u, v)                             |
| `\sqrt`, `\exp`, `\binom`, `n!`  | the kernel's operators, as also Abs, floor, Min, Max, sin and so on |
| `\ln x`, `\log_b x`, `\log x`    | log(x), log(x, b); \log(x) and \lg(x), whose base is open           |
| `x_{i,j}`, `x^{(t)}`, `A^\top`   | subscript(x, i, j), superscript(x, t), transpose(A)                 |
| `f(x, y)`, `n(k - 1)`, `f[x]`    | apply(f, x, y), apply(n, k - 1) until it is settled, apply[](f, x)  |
| `A \mid B`, `a; b`, `P \| Q`     | given(A, B), semicolon(a, b), versus(P, Q), each part maybe a list  |
| `a, b`, `(a, b)`, `[a, b)`       | list(a, b), (,)(a, b), [,)(a, b); also {,}(a, b), [,](n) for `[n]`  |
| `x_1, \dots, x_n`                | the binder `sequence`; dots between signs are a `sum` or a `prod`   |
| `\|x\|_p`, `\langle u, v\rangle` | norm(x) or norm(x, p), inner(u, v)                                  |
| `\mathbb{E}_S[X \mid Y]`         | mean(head, given(X, Y), S), where head is the letter `\mathbb{E}`   |
| `\Pr`, Var, Cov                  | chance, variance and covariance likewise; Cov's part is a list      |
| `\mathbb{E}_{x \sim P} f(x)`     | the binder `mean over` (or `chance over`), its condition \sim(x, P) |
| `\mathbb{1}\{A\}`                | indicator(A)                                                        |
| `\nabla f(x)`, `\nabla_w t`      | apply(gradient(f), x), gradient(t, w)                               |
| `\frac{d}{dx} t`                 | derivative(t, x), and partial(t, x) for `\partial`                  |
| `\nabla^2 f(x)`, `t \big|_{x=a}` | apply(hessian(f), x), at(mapsto(x, t), a)                           |
| `\int f(x) \, dP(x)`             | the binder `integral`, with measure(P) in its condition             |
| a matrix, `f : X \to Y`          | matrix(row(a, b), row(c, d)), :(f, \to(X, Y))                       |
| `(f(x))^2`                       | **(*(apply(f, x)), 2): a product of one part keeps the bracket      |
| cases                            | cases(value, condition, ...), with TRUE for "otherwise"             |
| `= \ne \le < \ge >`              | Eq, Ne, <=, <, >=, >, and And for a chain of them inside a bracket  |
| `a \approx 1.30`                 | \approx(a, decimal(13/10, 2)): a decimal keeps its number of places |
| "f is convex", and so on         | one of the `PROPERTIES`                                             |
| anything else                    | an operator spelled as it is written: \in, \sim, \cup, \circ, ...   |
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import Term

# A binder's condition joins with And: range(i, low, high), \in(x, S), any statement, or TRUE where the letter
# stands alone. An integral has between(x, a, b), and a limit \to(x, point).
BINDERS = frozenset(
    {"sum", "prod", "sup", "inf", "max", "min", "argmax", "argmin", "union", "intersection", "sequence"}
    | {"for all", "exists", "integral", "limit", "limsup", "liminf", "set of", "mapsto"}
    | {"mean over", "chance over"}
)
MEANS = frozenset({"mean", "chance", "variance", "covariance", "mean over", "chance over"})
DERIVATIVES = frozenset({"derivative", "partial", "gradient", "hessian"})
# What sentences say. Each takes its subjects; lipschitz, smooth and strongly convex also take a constant.
# A distribution is a function or a family that is not negative and sums to 1; it may take its domain.
PROPERTIES = frozenset(
    {"convex", "concave", "increasing", "decreasing", "lipschitz", "smooth", "symmetric"}
    | {"strongly convex", "independent", "identically distributed", "distribution"}
)
# How the lower end compares with a member, and a member with the upper end.
INTERVALS = {"(,)": ("<", "<"), "[,)": ("<=", "<"), "(,]": ("<", "<="), "[,]": ("<=", "<=")}
OTHER_RELATIONS = frozenset(
    r"\in \notin \ni \equiv \approx \sim \simeq \cong \asymp \propto \lesssim \gtrsim \ll \gg \preceq "  # noqa: SIM905
    r"\succeq \prec \succ \subset \subseteq \supset \supseteq \subsetneq \to \gets \perp".split()
)
STATEMENTS = terms.RELATIONS | terms.CONNECTIVES | OTHER_RELATIONS | PROPERTIES
STATEMENTS |= {"Equivalent", "for all", "exists", "range", "between"}
# The operators whose first part is a letter, or one that has been dressed by them in turn.
DRESSINGS = frozenset({"subscript", "superscript", "apply", "apply[]"})

BLANK = Term(r"\cdot")  # the place of an argument, as in f(\cdot), or the missing side of x_{<t}

_FONTS = re.compile(r"\\(math(?:bf|bb|cal|scr|frak|sf|tt|rm|it)|boldsymbol|vec|text[a-z]+)\b")
_LETTER = re.compile(r"(?:\\[A-Za-z]+\{)*(\\?[A-Za-z0-9-]+)")


class Binder(NamedTuple):
    op: str
    letters: tuple[Term, ...]
    condition: Term
    body: Term

    @property
    def phrase(self) -> Term:
        inside = Term("where", self.condition, self.body)
        for letter in reversed(self.letters):
            inside = Term("AsFunction", inside, letter)
        return Term(self.op, inside)


def binder_of(phrase: Term) -> Binder:
    """The parts of a phrase whose operator is one of the `BINDERS`."""
    inside, letters = phrase.args[0], list[Term]()
    while inside.op == "AsFunction":
        letters.append(inside.args[1])
        inside = inside.args[0]
    return Binder(phrase.op, tuple(letters), *inside.args)


def uncancelled(claim: Term) -> list[Term]:
    """The summands that only one of its sides has."""
    if claim.op not in terms.RELATIONS:
        return [claim]
    left, right = (Counter(side.args if side.op == "+" else [side]) for side in claim.args)
    return list((left - right) + (right - left))


def head_of(phrase: Term) -> Term:
    """The x of x_i^{(t)}(y)."""
    while phrase.op in DRESSINGS:
        phrase = phrase.args[0]
    return phrase


def members(phrase: Term) -> tuple[Term, ...]:
    return phrase.args if phrase.op == "list" else (phrase,)


def parts_of(phrases: Iterable[Term]) -> Iterator[Term]:
    """Each distinct part of any of them, inner ones first."""
    whole = Term("list", *phrases)
    return (part for part in terms.subterms(whole) if part is not whole)


def rewritten(phrase: Term, change: Callable[[Term], Term]) -> Term:
    """With `change` applied to each part, inner ones first."""
    done: dict[Term, Term] = {}
    for part in terms.subterms(phrase):
        done[part] = change(terms.rebuild(part, done.__getitem__))
    return done[phrase]


def replaced(phrase: Term, old: Term, new: Term) -> Term:
    return rewritten(phrase, lambda part: new if part is old else part)


def letter_of(spelling: str) -> str:
    r"""Without fonts, accents, marks and labels: `theta` for `\hat{\boldsymbol{\theta}}^{*}`."""
    found = _LETTER.match(spelling)
    return found[1].lstrip("\\") if found else spelling


def font_of(spelling: str) -> str:
    r"""That of the letter itself, such as `mathbf`, or else the empty text."""
    found = _FONTS.search(re.split("[_^]", spelling)[0])
    return found[1] if found else ""
