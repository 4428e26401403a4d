"""What LaTeX and well-known packages define, in terms of the few commands that are read."""


def _each(names: str, arguments: str, body: str = "") -> str:
    """`arguments` are as xparse specifies them, and a ? in the body is the command's name."""
    return "".join(
        rf"\NewDocumentCommand\{name}{{{arguments}}}{{{body.replace('?', name)}}}" for name in names.split()
    )


def _fences(table: str, arguments: str = "s o m", inside: str = "#3") -> str:
    rows = (row.split() for row in table.split(";"))
    return "".join(
        _each(name, arguments, rf"\left{left} {inside}\right{right}") for name, left, right in rows
    )


def _derivative(name: str, sign: str) -> str:
    r"""\dv{f}{x}, \dv[2]{f}{x} and \dv{x}, and the mixed \pdv{f}{x}{y}."""
    order = r"\IfValueT{#2}{^{#2}}"
    return _each(
        name,
        "s o m g g",
        rf"\IfValueTF{{#5}}{{\frac{{{sign}^2 #3}}{{{sign} #4 {sign} #5}}}}"
        rf"{{\IfValueTF{{#4}}{{\frac{{{sign}{order} #3}}{{{sign} #4{order}}}}}"
        rf"{{\frac{{{sign}{order}}}{{{sign} #3{order}}}}}}}",
    )


# An author's own definitions of these only change how they look.
FIXED = "".join(
    (
        _each("footnote footnotetext", "o m", r"\begin{footnote}#2\end{footnote}"),
        _each("caption", "s o m", r"\begin{caption}#3\end{caption}"),
        _each("captionof", "s m o m", r"\begin{caption}#4\end{caption}"),
        _each("maketitle tableofcontents xspace protect nonscript long makeatletter makeatother", ""),
        _each("index bibliographystyle bibliography pagestyle thispagestyle usetikzlibrary", "o m"),
        _each("title author date thanks", "o m"),
        _each("DeclareOption", "s m g"),
        _each("AtBeginDocument AtEndOfPackage AtEndOfClass detokenize unexpanded @firstofone", "m", "#1"),
        _each("mathchoice", "m m m m", "#1"),
    )
)

_LATEX = "".join(
    (
        _each("marginpar marginnote sidenote todo", "o o m", r"\begin{footnote}#3\end{footnote}"),
        _each("empty @empty", ""),
        _each("@gobble", "m"),
        _each("@firstoftwo texorpdfstring", "m m", "#1"),
        _each("@secondoftwo", "m m", "#2"),
        _each("@nameuse csuse", "m", r"\csname#1\endcsname"),
        _each("@namedef csdef", "m", r"\expandafter\def\csname#1\endcsname"),
        _each("IfValueTF", "m m m", r"\IfNoValueTF{#1}{#3}{#2}"),
        _each("IfValueT IfNoValueF", "m m", r"\IfNoValueTF{#1}{}{#2}"),
        _each("IfValueF IfNoValueT", "m m", r"\IfNoValueTF{#1}{#2}{}"),
        _each("IfBooleanT", "m m", r"\IfBooleanTF{#1}{#2}{}"),
        _each("IfBooleanF", "m m", r"\IfBooleanTF{#1}{}{#2}"),
        _each("ifblank IfBlankTF @ifmtarg @ifempty", "", r"\ifstrempty"),
        _each("notblank", "m m m", r"\ifstrempty{#1}{#3}{#2}"),
        _each("@ifnotempty @ifnotmtarg", "m m", r"\ifstrempty{#1}{}{#2}"),
        _each("ifundef", "m m m", r"\ifdef{#1}{#3}{#2}"),
        _each("iftoggle", "", r"\ifbool"),
        _each(
            "newboolean newbool newtoggle provideboolean", "m", r"\expandafter\newif\csname if#1\endcsname"
        ),
        _each("setboolean setbool settoggle", "m m", r"\csname#1#2\endcsname"),
        _each("toggletrue booltrue", "m", r"\csname#1true\endcsname"),
        _each("togglefalse boolfalse", "m", r"\csname#1false\endcsname"),
        _each("excludecomment excludeversion", "m", r"\NewEnviron{#1}{}"),
        _each("qopname", "m m m", r"\operatorname{#3}"),
        _each("delimsize", "", r"\middle"),
        _each("equation align eqnarray gather multline displaymath proof", "", r"\begin{?}"),
        *(
            _each(f"end{name}", "", rf"\end{{{name}}}")
            for name in ("equation", "align", "eqnarray", "gather", "multline", "displaymath", "proof")
        ),
    )
)

_PHYSICS = "".join(
    (
        _fences(r"abs | |; absolutevalue | |; norm \| \|; pqty ( ); bqty [ ]; Bqty \{ \}; vqty | |"),
        _each(
            "qty quantity",
            "g o d() d||",
            r"\IfValueT{#1}{\left\{#1\right\}}\IfValueT{#2}{\left[#2\right]}"
            r"\IfValueT{#3}{\left(#3\right)}\IfValueT{#4}{\left|#4\right|}",
        ),
        _each("ip innerproduct", "s m m", r"\left\langle #2, #3\right\rangle"),
        _each("order", "s m", r"\mathcal{O}\left(#2\right)"),
        _each("vb vectorbold", "s m", r"\mathbf{#2}"),
        _each("va vectorarrow", "s m", r"\vec{#2}"),
        _each("vu vectorunit", "s m", r"\hat{\mathbf{#2}}"),
        _each("vdot dotproduct", "", r"\cdot"),
        _each("grad gradient", "", r"\nabla"),
        _each("laplacian", "", r"\nabla^2"),
        _each("tr Tr rank erf", "", r"\operatorname{?}"),
        _each("trace", "", r"\operatorname{tr}"),
        _each("dd differential", "o g", r"\mathrm{d}\IfValueT{#1}{^{#1}}\IfValueT{#2}{ #2}"),
        _each("flatfrac", "m m", r"\left.#1\middle/#2\right."),
        _each("qq qqtext", "s m", r"\quad\text{#2}\quad"),
        _each("qc qcomma", "", r",\quad"),
        *(
            _each(f"q{word}", "s", rf"\quad\text{{{word}}}\quad")
            for word in ("if", "then", "else", "otherwise", "and", "or", "for", "all", "since", "given")
        ),
        _derivative("dv derivative", r"\mathrm{d}"),
        _derivative("pdv partialderivative pderivative", r"\partial"),
    )
)

_COMMATH = "".join(
    (
        _fences(r"abs | |; envert | |; norm \| \|; enVert \| \|; del ( ); sbr [ ]; cbr \{ \}; set \{ \}"),
        _fences("intcc [ ]; intoo ( ); intoc ( ]; intco [ )"),
        _each("dif", "", r"\mathrm{d}"),
        _derivative("od tod dod", r"\mathrm{d}"),
        _derivative("pd tpd dpd", r"\partial"),
    )
)

PACKAGES = {
    "": _LATEX,
    "amsmath.sty": "",  # some papers come with a copy of it
    "physics.sty": _PHYSICS,
    "commath.sty": _COMMATH,
    **dict.fromkeys(
        ("esdiff.sty", "diffcoeff.sty"),
        _derivative("diff", r"\mathrm{d}") + _derivative("diffp", r"\partial"),
    ),
    "derivative.sty": _derivative("odv", r"\mathrm{d}") + _derivative("pdv", r"\partial"),
    "braket.sty": _fences(r"set \{ \}; Set \{ \}; braket \langle \rangle; Braket \langle \rangle"),
    "bm.sty": _each("bm", "m", r"\boldsymbol{#1}"),
    **dict.fromkeys(
        ("nicefrac.sty", "units.sty", "xfrac.sty"), _each("nicefrac sfrac", "o m m", r"\frac{#2}{#3}")
    ),
    "mleftright.sty": r"\def\mleft{\left}\def\mright{\right}",
    "cancel.sty": _each("cancel bcancel xcancel", "m", "#1"),
    "siunitx.sty": _each("num", "o m", "#2"),
}
