"""What authors mostly mean by a letter or a font. These only tip the balance where nothing else does."""

import re
from collections.abc import Sequence
from functools import cache

from boundkit.kernel.language.terms import Term
from boundkit.notation.latex.names import LETTER_COMMANDS
from boundkit.notation.meaning.symbols import Context, Customs, Sort
from boundkit.notation.phrases import font_of, head_of, letter_of


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_LABEL = "label "
_MEASURES = _words("mu nu pi rho F G P Q")
CONSTANTS = {"e": Term("E"), r"\mathrm{e}": Term("E"), r"\pi": Term("pi")}
_FACTORS = _words(
    "a b c d e i j k m n p q r s t x y z C K M N T alpha beta gamma delta epsilon varepsilon eta theta "
    "lambda pi c_ C_ eta_ alpha_ beta_ gamma_ lambda_ y_"
)
_FUNCTIONS = _words("f F Gamma Phi")
_ITERATES = _words("u v w x y z theta beta lambda W")
_VECTORS = _words("u v w x z theta")
_MATRICES = _words("A B C D H I J K M P Q U W Sigma Lambda")
_MATRIX_NORMS = _words("F op Fr fro Frob HS nuc tr spec sp")


@cache
def is_bold(name: str) -> bool:
    return font_of(name) in ("mathbf", "boldsymbol", "vec", "textbf")


def is_script(name: str) -> bool:
    return font_of(name) in ("mathcal", "mathscr")


def is_set_letter(name: str) -> bool:
    return is_script(name) or font_of(name) == "mathbb"


@cache
def is_one_letter(name: str) -> bool:
    return len(letter_of(name)) == 1 or letter_of(name) in LETTER_COMMANDS


@cache
def is_capital(name: str) -> bool:
    return is_one_letter(name) and letter_of(name)[0].isupper()


@cache
def is_function_letter(name: str) -> bool:
    return letter_of(name) in _FUNCTIONS or is_script(name)


def is_variant(name: str) -> bool:
    """Whether it has an accent, a prime or a label, as an estimate or a part of a set has."""
    return bool(re.search(r"hat|tilde|bar|'|[_^]", name))


def is_growth_letter(name: str) -> bool:
    return letter_of(name) in ("O", "o", "Omega", "Theta")


def is_rate_letter(name: str) -> bool:
    """Whether it is a factor far more often than a function."""
    return letter_of(name) in ("eta", "lambda", "alpha", "beta", "gamma", "epsilon", "varepsilon", "n")


def is_often_applied(name: str) -> bool:
    return letter_of(name) in _words("g h H phi varphi psi Psi sigma ell")


def is_measure_letter(name: str) -> bool:
    """Of a differential. A measure or a distribution function never falls, as a path W_t may."""
    return letter_of(name) in _MEASURES


def is_length_letter(name: str) -> bool:
    """Whether its differential is that of a plain variable, whose name does not matter."""
    return name.islower() and not is_measure_letter(name)


def is_signal_letter(name: str) -> bool:
    """Whether x(t + 1) is more like a value than like a product."""
    return letter_of(name) in _words("p q r s x y z T N theta")


def is_factor_letter(name: str) -> bool:
    return not font_of(name) and letter_of(name) + "_" * name.endswith("_") in _FACTORS


def is_iterate_letter(name: str) -> bool:
    return letter_of(name) in _ITERATES or name.endswith("_") or is_bold(name)


def is_vector_letter(name: str) -> bool:
    return letter_of(name) in _VECTORS


def is_plain_letter(name: str) -> bool:
    """Whether it is one that is hardly ever a matrix."""
    return letter_of(name) in _VECTORS | _FACTORS


def looks_like_matrix(name: str, within: str) -> bool:
    """Of a letter in a norm, or one that is transposed."""
    return is_capital(name) and (within == "transpose" or (within == "norm" and letter_of(name) in _MATRICES))


def is_matrix_norm(index: Term) -> bool:
    return letter_of(_spelling(index)) in _MATRIX_NORMS and not is_script(index.name)


def as_label(index: Term) -> Term:
    """The F of a norm is no letter, and nothing may be put for it."""
    return Term(_LABEL + _spelling(index))


def _spelling(index: Term) -> str:
    return index.op.removeprefix(_LABEL) if index.op.startswith(_LABEL) else index.name


def is_hilbert_space(index: Term) -> bool:
    return is_set_letter(index.name) and letter_of(index.name) == "H"


def is_shift(argument: Term) -> bool:
    return argument.op == "+" and [part.op for part in argument.args] == ["variable", "number"]


def is_time(index: Term) -> bool:
    """Whether a subscript is more like a round than like a coordinate."""
    return bool(re.fullmatch(r"0|[tT]( [+-] \d)?|[kn] [+-] \d", index.text)) if index.depth < 4 else False


@cache
def is_identity(name: str) -> bool:
    """Of a matrix."""
    return letter_of(name) in ("I", "Id") and not re.search(r"['^]|hat|tilde|bar|__", name)


def is_identity_in(context: Context, matrix: Term) -> bool:
    """Unless the text makes it another matrix, or its subscript is a set, as in a projection."""
    said = context.of(head_of(matrix).name)
    is_restricted = any(context.of(x.name).sort is Sort.SET for x in matrix.args[1:] if x.name)
    return not (said.made_of or said.unusual or is_restricted)


def is_dimension(name: str) -> bool:
    return name in ("d", "D", "n", "N", "m", "p")


def is_exponent(index: Term) -> bool:
    """Whether a norm's subscript looks like the p of a p-norm, which is no norm below 1."""
    return not index.free.isdisjoint(("p", "q", "r", "s", r"\alpha")) or not index.free or index.op == "/"


def lebesgue_exponent(space: Term) -> Term | None:
    r"""The p of \ell_p, L^p and L_p(\mu)."""
    space = space.args[0] if space.op == "apply" else space
    is_scripted = space.op in ("subscript", "superscript", "**") and len(space.args) == 2
    return space.args[1] if is_scripted and letter_of(space.args[0].name) in ("ell", "L") else None


def is_star(index: Term) -> bool:
    return _spelling(index) in ("*", r"\ast", r"\star")


def without_bold(name: str) -> str:
    return re.sub(r"\\(?:mathbf|boldsymbol|vec|textbf)\{([^{}]*)\}", r"\1", name)


def norm_kind(index: Sequence[Term], sort: Sort, customs: Customs) -> str:
    """`2` for the Euclidean and Frobenius norms, `op`, `*`, `oo`, a number, `index` for any other subscript,
    and the empty text for plain bars that may be any norm.
    """
    if not index:
        return "" if customs.any_norm or sort is Sort.MATRIX else "2"
    (sub,) = index
    if sub.op == "subscript" and sub.args[0].name == r"\ell" and len(sub.args) == 2:
        sub = sub.args[1]
    word = letter_of(_spelling(sub)) if is_matrix_norm(sub) else ""
    if sort is Sort.MATRIX and (word or sub.value == 2):
        return "2" if word in ("F", "Fr", "fro", "Frob", "HS") else "*" if word in ("nuc", "tr") else "op"
    return "*" if is_star(sub) else sub.text if sub.op in ("number", "oo") else "index"
