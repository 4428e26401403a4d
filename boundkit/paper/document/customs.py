"""What a paper settles once, in words: its logarithms' base, its norm, its field, and whether 0 is in ℕ."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import Term
from boundkit.notation.meaning.symbols import Customs
from boundkit.paper.tex.pieces import Mark, Marking, Math, Piece, Text

_LONGEST_CLAUSE = 600
_NUMBERS = {
    "two": "2",
    "three": "3",
    "ten": "10",
    "binary": "2",
    "decimal": "10",
    "common": "10",
    "dyadic": "2",
}
_LOG = re.compile(r"\b(?:logarithms?|logs?|lg)\b")
_PLAIN_LOG = re.compile(r"\b(?:log|lg)\b(?! _)")
_BASES = [
    re.compile(pattern)
    for pattern in (
        r"\b(?:base|basis|radix)(?: of [a-z $]{1,40}?(?: is| be| to| equals| as)|(?: is| of| be)?)"
        r"(?: always| taken| to| be| equal| fixed| as)*[ -]+\$? ?"
        r"(\d+|two|three|ten|(?<=\$ )\w+|e)\b(?! [\d.]\d)",
        r"\b(binary|dyadic|decimal|common) (?:logarithm|logs?\b)",
        r"\b(\d+|two|ten) ?\$?(?: ?-based| (?:as|for|is) the base)",
        r"\b(?:logarithms|logs) (?:\w+ ){0,4}are (?:\w+ )?(binary|dyadic|decimal)\b",
        # $\log = \log_2$, or $\log x$ for $\log_2 x$
        r"\$ (?:log|lg) (?P<x>(?:\( )?\S+ (?:\) )?|)"
        r"(?:=|:=|equiv|\$ [a-z ]{1,40} \$) log _ \{ (\w+) \} (?P=x)\$",
    )
]
_NATURAL = re.compile(r"\bnatural (?:log|base)|\b(?:are|is) natural\b")
_EVERYWHERE = re.compile(r"\b(?:all|every|throughout|unless|always|logarithms|logs)\b")
_IN_BITS = re.compile(
    r"(?=.*(?:entrop|information|divergence)).*\b(?:measur|express|given)[\w ]{0,25} in bits"
)
_SOME_BASE = re.compile(
    r"\b(?:logarithms|logs|\$ log \$).*\bbase (?:of|is|\$)|\bbase of (?:\w+ )?(?:\$ )?log"
)
_CLAUSE_END = re.compile(
    r"(?<!\be)(?<!\bi)(?<!\.[ge])\.(?!\d)|(?<=[ $][ei])\.(?![ge])|;|\b(?:while|whereas)\b"
    r"|\band (?=\$ (?:ln|lg|log) \$ (?!(?:are|both)\b))"
)
_WITH_ZERO = {
    "N": re.compile(
        r"\bn :?= \{ 0 |(?:natural numbers|naturals|\$ n \$),? (?:which |to )?"
        r"(?:includ|contain|start|begin)\w* (?:at |from |with )?(?:zero|\$ 0|0)|(?:zero|0 \$) is a natural"
    ),
    "R+": re.compile(r"\br [_^] \{ \+ \} (?::?= \[ 0 |\$ [a-z ]{1,40}non-?negative)"),
}
_EULERS_GAMMA = re.compile(r"\bgamma[ $-]+function|\beuler")
_OWN_GAMMA = re.compile(r"\$ Gamma (?:(?!\()|[^$=<>]*:=)|\b(?i:let|define|set|put|where) \$ Gamma ")
_EUCLIDEAN = re.compile(r"euclid|inner[ -]product|hilbert|\b(?:ell|l) [_^] \{ 2 \}|\b(?:2|two)[ $]*-norm")
_SOME_NORM = re.compile(
    r"\b(?:any|arbitrary|general|dual|an?|some) (?:semi-?)?norm\b(?! (?:of|bound|constraint))|\bbanach"
    r"|\bnormed\b|\|\| (?:cdot|\.) \|\| (?:\$|_ \{ (?:\*|star)|:?=)|\|\| \S+ \|\| (?::=|\$ (?:denote|stand))"
)
_MODULAR = re.compile(
    r"\b(?:work(?:ing)?|arithmetic|operations|computations?|additions?)\b[\w ]{0,30} (?:mod(?:ulo)?\b"
    r"|(?:in|over) (?:the |a )?(?:finite field|(?:field )?\$ (?:[fz] _|g ?f \()))"
)
_THROUGHOUT = re.compile(
    r"throughout|always|from now on|henceforth|\b(?:this|these) (?:book|notes|paper|work)"
)
_MOST_SECTIONS = 20  # of a paper, with its appendices
_SPELLINGS = {r"\|": "||", r"\lVert": "||", r"\rVert": "||", r"\Vert": "||", r"\coloneqq": ":="}
_SILENT = re.compile(r"\\(?:left|right|math\w+|operatorname|[,;! ]|[bB]igg?[lr]?)")
_TOPICS = re.compile(r"log|lg|bits|natural|norm|banach|gamma|euler|\|\||\b[nr] ", re.IGNORECASE)


def customs_in(pieces: Sequence[Piece]) -> list[Customs]:
    """For each of its `chapters`. In a book, a later chapter's norm is that chapter's own."""
    texts = [" ".join(" ".join(map(_spelled, chapter)).split()) for chapter in chapters(pieces)]
    by_chapter = [_clauses(text.lower()) for text in texts]
    whole = _common(" ".join(texts), [clause for clauses in by_chapter for clause in clauses])
    of_norms = [[*filter(_speaks_of_any_norm, clauses)] for clauses in by_chapter]
    is_settled = any(of_norms[:2]) or any(_THROUGHOUT.search(x) for clauses in of_norms for x in clauses)
    is_book = len(texts) > _MOST_SECTIONS or any(isinstance(x, Mark) and x.name == "chapter" for x in pieces)
    is_everywhere = is_settled or (any(of_norms) and not is_book)
    modular = [bool(_MODULAR.search(text.lower())) for text in texts]
    return [
        replace(whole, any_norm=is_everywhere or bool(clauses), modular=is_modular or modular[0])
        for clauses, is_modular in zip(of_norms, modular, strict=True)
    ]


def chapters[T](parts: Sequence[T]) -> list[list[T]]:
    """What precedes the first, and then each. A paper has sections in their place."""
    titles = [x.name if isinstance(x, Mark) and x.kind is Marking.SECTION else "" for x in parts]
    level = "chapter" if "chapter" in titles else "section"
    starts = [0, *(place for place, title in enumerate(titles) if title == level), len(parts)]
    return [list(parts[start:end]) for start, end in pairwise(starts)]


def _clauses(text: str) -> list[str]:
    return [clause[-_LONGEST_CLAUSE:] for clause in _CLAUSE_END.split(text) if _TOPICS.search(clause)]


def _speaks_of_any_norm(clause: str) -> bool:
    is_near = "norm" in clause or "||" in clause or "banach" in clause
    return is_near and bool(_SOME_NORM.search(clause)) and not _EUCLIDEAN.search(clause)


def _common(written: str, clauses: list[str]) -> Customs:
    """These hold for the whole paper, since a footnote on a later page may state them."""
    text = written.lower()
    customs = Customs(
        with_zero=frozenset(name for name, said in _WITH_ZERO.items() if said.search(text)),
        own_gamma="Gamma" in written and bool(_OWN_GAMMA.search(written)) and not _EULERS_GAMMA.search(text),
    )
    clauses = [clause for clause in clauses if "log" in clause or "lg" in clause or "bits" in clause]
    bases = {base for clause in clauses for base in _bases_in(clause)}
    if not bases:
        unread = any(_SOME_BASE.search(clause) and "natural" not in clause for clause in clauses)
        return replace(customs, doubtful_bases=("in words that are not read",) * unread)
    base = min(bases)
    if len(bases) > 1 or not re.fullmatch("e|[2-9]|[1-9][0-9]{1,5}", base):
        return replace(customs, doubtful_bases=tuple(sorted(bases)))
    if base == "e":
        return replace(customs, log_base=Term("E"))
    of_exp = any(re.search(r"\$ exp |exponentials", clause) and _bases_in(clause) for clause in clauses)
    number = terms.number(int(base))
    return replace(customs, log_base=number, exp_base=number if of_exp else None)


def _spelled(piece: Piece) -> str:
    """Words as they are, and a formula token by token, with braces round its scripts alone."""
    if not isinstance(piece, Math):
        ends = isinstance(piece, Mark) and piece.kind in (Marking.SECTION, Marking.PARAGRAPH)
        return piece.text if isinstance(piece, Text) else "." * ends
    if piece.displayed:
        return "log ." if any(token.text in (r"\log", r"\lg") for token in piece.tokens) else "."
    texts = (_SPELLINGS.get(x.text, x.text) for x in piece.tokens if not _SILENT.fullmatch(x.text))
    spelling = re.sub(r"(?<![_^]) \{ (\S+) \}", r" \1", " " + " ".join(texts))
    spelling = re.sub(r"([_^]) ([^\s{]+)", r"\1 { \2 }", spelling).replace("\\", "").replace(": =", ":=")
    return f"$ {re.sub(r'(?<=\d) (?=\d)', '', spelling)} $"


def _bases_in(clause: str) -> set[str]:
    if _IN_BITS.match(clause):
        return {"2"}
    only_of_others = re.search(r"\$ (?:ln|log _ \{ \w+ \}) \$", clause) and not _PLAIN_LOG.search(clause)
    if only_of_others or not _LOG.search(clause):
        return set()
    found = {match.groups()[-1] for pattern in _BASES for match in pattern.finditer(clause)}
    of_log = "$ log" in clause or _EVERYWHERE.search(clause)
    natural = {"e"} if of_log and _NATURAL.search(clause) and not (found and "$ ln" in clause) else set()
    return {_NUMBERS.get(base, base) for base in found} | natural
