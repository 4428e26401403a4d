"""What an environment or a run-in heading prints as, whatever its author calls it."""

import re

_SPELLINGS = {
    "theorem": "thm theo theor thrm satz theoreme",
    "lemma": "lem lemm lma lmm",
    "proposition": "prop propo pro prp",
    "corollary": "cor coro corol corr",
    "claim": "clm",
    "fact": "",
    "observation": "obs",
    "conjecture": "conj",
    "definition": "defn defi def dfn define",
    "assumption": "assum assump asm ass asmp assume hypothesis hyp",
    "condition": "cond",
    "property": "",
    "notation": "",
    "remark": "rem rmk remarks note",
    "example": "exmp exam eg examples",
    "exercise": "exer exo exc exercises homework",
    "problem": "prob",
    "question": "quest",
    "solution": "sol soln answer",
    "proof": "pf prf proofof proofsketch sketch ieeeproof beweis preuve",
    "figure": "wrapfigure subfigure marginfigure sidewaysfigure scfigure tikzpicture picture pspicture "
    "axis scope tikzcd forest",
    "table": "tabular tabularx tabu longtable wraptable margintable subtable sidewaystable",
    "algorithm": "alg algo algorithmic algorithmize procedure protocol",
    "itemize": "compactitem list",
    "enumerate": "compactenum inparaenum",
    "description": "",
    "abstract": "",
    "footnote": "",
    "caption": "",
    "bibliography": "thebibliography",
}
_PRINTED = {short: name for name, shorts in _SPELLINGS.items() for short in (name, *shorts.split())}
RESULTS = ("theorem", "lemma", "proposition", "corollary", "claim", "fact", "observation", "conjecture")
UNTITLED = ("figure", "table", "algorithm", "itemize", "enumerate", "description", "bibliography")
_HEADED = "|".join(
    (*RESULTS, "definition", "assumption", "remark", "example", "exercise", "solution", "proof")
)
_RUN_IN = re.compile(
    rf"(?:sketch of (?:the )?(?=proof))?(?P<name>{_HEADED})\b"
    r"(?:(?<=proof) (?:of|for|sketch|idea|outline)\b.*|(?: ?[A-Z]?[\d.]*)(?: ?[(\[].*[)\]])?) ?[.:]?",
    re.IGNORECASE,
)

# They only place or frame their contents. Each has its arguments, as xparse specifies them.
LAYOUT = {
    **dict.fromkeys(
        "document center centering flushleft flushright quote quotation subequations small footnotesize "  # noqa: SIM905
        "scriptsize large Large framed shaded sloppypar samepage singlespace doublespace appendices appendix "
        "fullwidth em it bf trivlist lrbox".split(),
        "",
    ),
    **dict.fromkeys(("mdframed", "tcolorbox", "columns", "frame"), "o"),
    **dict.fromkeys(("spacing", "multicols", "column", "addmargin"), "o m"),
    "minipage": "o o o m",
    "adjustwidth": "m m",
}
ARGUMENTS = {
    **dict.fromkeys(("tabular", "longtable", "tabu", "subfigure", "subtable", "thebibliography"), "o g"),
    **dict.fromkeys(("tabularx", "wrapfigure", "wraptable", "list"), "o g g"),
}


def is_plain(name: str) -> bool:
    """Whether the name says all that matters, however a style defines it."""
    return name.rstrip("*") in _SPELLINGS or name in LAYOUT or printed_name(name) in UNTITLED


def printed_name(name: str) -> str:
    """By the usual short names. A name that is not known stays as it is."""
    plain = re.sub(r"[^a-z]", "", name.lower())
    bare = re.sub(r"^(?:my|rep|re(?=[tl])|inner|custom|named)+|(?:env|box|star|nonum)$", "", plain)
    whole = (
        full for full in (*RESULTS, "proof", "definition", "exercise") if full in plain and full != "fact"
    )
    return _PRINTED.get(plain) or _PRINTED.get(bare) or next(whole, name.rstrip("*"))


def titled_name(title: str) -> str:
    """The kind of what prints as "Main Theorem" or "Lemma A"."""
    words = re.findall(r"[^\W\d]+", re.sub(r"\\\w+", "", title).lower())
    known = (_PRINTED[word] for word in words if word in _PRINTED)
    return next(known, " ".join(words))


def run_in_name(heading: str) -> str:
    """The environment that a heading such as "Proof." or "Lemma 2 (Hoeffding)" stands for, if any."""
    found = _RUN_IN.fullmatch(heading.strip())
    return found["name"].lower() if found and heading.strip()[0].isupper() else ""
