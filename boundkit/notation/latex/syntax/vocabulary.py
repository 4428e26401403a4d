"""What each LaTeX command and character is to the reader."""

from boundkit.kernel.language.operators import OPERATORS
from boundkit.notation.latex.names import LETTER_COMMANDS
from boundkit.notation.phrases import OTHER_RELATIONS


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _each(spellings: str, kind: str, text: str = "") -> dict[str, tuple[str, str]]:
    return {spelling: (kind, text or spelling) for spelling in spellings.split()}


def _as(meaning: str, spellings: str) -> dict[str, str]:
    return dict.fromkeys(spellings.split(), meaning)


# Each function's name with its operator.
FUNCTIONS = {
    **{record.latex: op for op, record in OPERATORS.items() if record.latex},
    **{name: f"\\{name}" for name in _words("log lg cot sec csc coth dim ker deg arg Re Im")},
    "ln": "log",
    "arcsin": "asin",
    "arccos": "acos",
    "det": "det",
    **_as("trace", "tr Tr trace Trace"),
}
DIGITS = frozenset("0123456789")
EXTREMES = _words("max min sup inf argmax argmin")
MEANS = _as("chance", "Pr Prob") | _as("variance", "Var var") | _as("covariance", "Cov cov")
PARTNERS = {"(": ")", "[": "]", r"\{": r"\}", r"\lfloor": r"\rfloor", r"\lceil": r"\rceil"}
PARTNERS |= {r"\langle": r"\rangle", r"\llbracket": r"\rrbracket"}

# Spelling -> (kind, text)
MEANINGS: dict[str, tuple[str, str]] = {
    **{f"\\{name}": ("name", f"\\{name}") for name in LETTER_COMMANDS},
    **_each(r"\imath \jmath \hbar \aleph \varkappa \varGamma \varDelta \varPhi \varOmega \dagger", "name"),
    **{f"\\{name}": ("function", name) for name in FUNCTIONS},
    **{f"\\{name}": ("big", name) for name in (*EXTREMES, "sum", "prod", "limsup", "liminf")},
    r"\lim": ("big", "limit"),
    r"\bigcup": ("big", "union"),
    r"\bigcap": ("big", "intersection"),
    r"\bigvee": ("big", "exists"),
    r"\bigwedge": ("big", "for all"),
    **_each(r"\int \iint \iiint", "integral"),
    **{opening: ("open", opening) for opening in PARTNERS},
    **{closing: ("close", closing) for closing in PARTNERS.values()},
    r"\lbrace": ("open", r"\{"),
    r"\rbrace": ("close", r"\}"),
    r"\lbrack": ("open", "["),
    r"\rbrack": ("close", "]"),
    **_each(r"| \vert \lvert \rvert \arrowvert \vrule", "bar", "|"),
    **_each(r"\| \Vert \lVert \rVert \parallel \Arrowvert", "bar", r"\|"),
    r"\mid": ("given", "|"),
    **_each(r"+ - \pm \mp", "sign"),
    **_each(r"\cdot \cdotp \centerdot \bullet", "times", "dot"),
    **_each(r"* \ast", "times", "*"),
    **_each(r"\times \circ \otimes \odot \star \boxtimes \diamond \oslash", "times"),
    **_each(r"/ \div \slash", "times", "/"),
    **_each(r"\cup \cap \setminus \oplus \ominus \triangle \sqcup \uplus \bmod", "join"),
    **_each(r"\backslash \smallsetminus", "join", r"\setminus"),
    **_each(r"\mod", "join", r"\bmod"),
    **_each(r"\wedge \land", "join", r"\wedge"),
    **_each(r"\vee \lor", "join", r"\vee"),
    **_each(r"\neg \lnot", "prefix", "Not"),
    r"\#": ("prefix", "Size"),
    **_each(r"\nabla \partial", "del"),
    **_each("< >", "relation"),
    "=": ("relation", "Eq"),
    **_each(" ".join(OTHER_RELATIONS), "relation"),
    **_each(r"\le \leq \leqslant \leqq ⩽ \ngtr", "relation", "<="),
    **_each(r"\ge \geq \geqslant \geqq ⩾ \nless", "relation", ">="),
    **_each(r"\ne \neq", "relation", "Ne"),
    **_each(r"\lt \ngeq \ngeqslant \lneq \lneqq", "relation", "<"),
    **_each(r"\gt \nleq \nleqslant \gneq \gneqq", "relation", ">"),
    **_each(r"\coloneqq \coloneq \triangleq \defeq \eqdef \doteq ≔ ≜", "relation", ":="),
    **_each(r"\eqqcolon \eqcolon", "relation", "=:"),
    **_each(r"\rightarrow \longrightarrow", "relation", r"\to"),
    **_each(r"\leftarrow \longleftarrow", "relation", r"\gets"),
    **_each(r"\mapsto \longmapsto", "relation", r"\mapsto"),
    r"\varpropto": ("relation", r"\propto"),
    r"\precsim": ("relation", r"\lesssim"),
    r"\succsim": ("relation", r"\gtrsim"),
    r"\preccurlyeq": ("relation", r"\preceq"),
    r"\succcurlyeq": ("relation", r"\succeq"),
    **_each(
        r"\nsim \nmid \ncong \nsubseteq \supsetneq \sqsubseteq \lessapprox \gtrapprox \approxeq \downarrow "
        r"\uparrow \searrow \nearrow \leftrightarrow \rightsquigarrow \leadsto \models \vdash "
        r"\lessgtr \gtrless",
        "relation",
    ),
    **_each(r"\implies \Rightarrow \Longrightarrow", "arrow", r"\implies"),
    **_each(r"\iff \Leftrightarrow \Longleftrightarrow", "arrow", r"\iff"),
    **_each(r"\impliedby \Leftarrow \Longleftarrow", "arrow", r"\impliedby"),
    r"\forall": ("prose", "for all"),
    r"\exists": ("prose", "there is"),
    r"\nexists": ("prose", "there is no"),
    r"\because": ("prose", "since"),
    r"\therefore": ("prose", "so"),
    r"\infty": ("constant", "oo"),
    **_each(r"\emptyset \varnothing", "constant", "{,}"),
    **_each(r"\top \intercal", "name", r"\top"),
    r"\bot": ("name", r"\bot"),
    **_each(r"\dots \ldots \cdots \dotsb \dotsc \dotsm \dotso \hdots \vdots \ddots …", "dots", r"\dots"),
    r"\over": ("infix", "frac"),
    r"\choose": ("infix", "binomial"),
    r"\Pr": ("mean", r"\Pr"),
    # The usual meanings of macros whose definitions are not at hand.
    **_each(r"\E \EE \Ex", "mean", r"\mathbb{E}"),
    **_each(r"\Var \var", "mean", r"\mathrm{Var}"),
    **_each(r"\Cov \cov", "mean", r"\mathrm{Cov}"),
    ",": ("comma", ","),
    ";": ("semicolon", ";"),
    **_each(". ?", "stop"),
    **_each(r": \colon \vcentcolon", "colon", ":"),
    "&": ("tab", "&"),
    **_each(r"\quad \qquad \hfill", "gap", r"\quad"),
}
NEGATED = {"Eq": "Ne", "<": ">=", "<=": ">", ">": "<=", ">=": "<", r"\in": r"\notin"}
JOINED = {(":", "Eq"): ":=", ("Eq", ":"): "=:", ("<", "Eq"): "<=", (">", "Eq"): ">="}
JOINED |= {("<", "<"): r"\ll", (">", ">"): r"\gg", (r"\perp", r"\perp"): r"\perp"}
PAIRS = _as("frac", r"\frac \dfrac \tfrac \cfrac \nicefrac \sfrac") | _as(
    "binomial", r"\binom \dbinom \tbinom"
)

# With their widths, of which 4 set two formulas apart.
SPACES = {
    **dict.fromkeys(_words(r"\! \negthinspace \xspace"), 0),
    **dict.fromkeys(_words(r"\, \thinspace"), 1),
    **dict.fromkeys((*_words(r"\; \: \> ~ \medspace \thickspace"), "\\ ", "\\\n", "\\\t"), 2),
    **dict.fromkeys(_words(r"\enspace \enskip"), 4),
}
IGNORED = _words(
    r"\displaystyle \textstyle \scriptstyle \scriptscriptstyle \limits \nolimits \nonumber \notag \qedhere "
    r"\allowbreak \nobreak \relax \mathstrut \strut \small \footnotesize \scriptsize \normalsize \protect "
    r"\displaybreak \qed \square \blacksquare \Box \/ \IEEEnonumber \hline \tiny \large \Large \normalfont "
    r"\boldmath \unboldmath \footnotemark \noindent \centering \medskip \smallskip \bigskip \- \@ \par "
    r"\allowdisplaybreaks \huge \LARGE \nolinebreak \linebreak \pagebreak \nopagebreak \hfil \unskip"
)
IGNORED_WITH_ARGUMENT = _words(r"\color \phantom \vphantom \hphantom \vspace \noalign \mspace \index \cline")
# Commands that only dress their last argument, with the number of arguments before it.
WRAPPERS = {
    **dict.fromkeys(
        _words(r"\boxed \ensuremath \smash \lefteqn \mathclap \mathllap \mathrlap \mathop \mathrel \mathbin "
               r"\mathord \mathopen \mathclose \mathinner \shoveleft \shoveright \underbrace \overbrace "
               r"\cancel \bcancel \xcancel \mathnormal \underbracket \overbracket \smashoperator \mathpunct"),
        0,
    ),
    r"\textcolor": 1, r"\mathcolor": 1, r"\multicolumn": 2, r"\href": 1,
}  # fmt: skip
ASIDES = _words(r"\hspace \label \substack \tag \footnote \intertext \shortintertext")
BAR_SIDES = _as("open", r"\lvert \lVert") | _as("close", r"\rvert \rVert")
OPENING_SIZES = _words(r"\left \mleft \bigl \Bigl \biggl \Biggl")
CLOSING_SIZES = _words(r"\right \mright \bigr \Bigr \biggr \Biggr")
MIDDLE_SIZES = _words(r"\middle \bigm \Bigm \biggm \Biggm")
SIZES = OPENING_SIZES | CLOSING_SIZES | MIDDLE_SIZES | _words(r"\big \Big \bigg \Bigg")
ACCENTS = _words(
    r"\bar \overline \hat \widehat \tilde \widetilde \check \underline \vec \dot \ddot \breve \acute \grave "
    r"\mathring \overrightarrow \widecheck \Vec \Hat \Tilde \Bar"
)
# Fonts that look alike have one spelling.
MATH_FONTS = {
    **{font: font for font in _words(r"\mathcal \mathfrak \mathscr \mathbf \mathrm \mathit \mathsf \mathtt")},
    **_as(r"\boldsymbol", r"\boldsymbol \bm \pmb \mathbold"),
    **_as(r"\mathbb", r"\mathbb \mathds \mathbbm \Bbb \mathbbold"),
    r"\frak": r"\mathfrak",
    **_as(r"\mathrm", r"\operatorname \qopname \mathup \operatornamewithlimits"),
}
TEXT_FONTS = {
    **_as(r"\mathrm", r"\text \textrm \textup \textnormal \mbox \hbox \textmd \fbox \makebox"),
    **_as(r"\mathit", r"\textit \emph \textsl"),
    r"\textsf": r"\mathsf",
    r"\texttt": r"\mathtt",
    r"\textsc": r"\textsc",
    r"\textbf": r"\mathbf",
}
FONT_SWITCHES = {f"\\{font}": f"\\math{font}" for font in _words("rm it cal bf sf tt")}
REFERENCES = _words(r"\ref \eqref \cref \Cref \autoref \pageref")
ARGUMENT_COUNTS = dict.fromkeys(PAIRS, 2) | dict.fromkeys((r"\sqrt", *ACCENTS, *MATH_FONTS, *TEXT_FONTS), 1)
# Text that starts with one of these is never a name.
CONNECTIVES = _words(
    "for if and or where when whenever with since because by as so then otherwise all iff s.t. s.t subject "
    "such i.e. is are else thus hence while but using from w.p. a.s. a.e. in to of on implies"
)
INTRODUCING = _words("for there where if when with given all every any some each")
UNITS = _words("bit bits nat nats times dB")
# Runs of italic letters that are one name.
WORDS = _words(
    "max min sup inf log exp sin cos tan lim arg det dim opt err var Var Cov cov Pr sgn sign rank diag "
    "poly Ber Bin Poi out new old avg val reg emp pop est test true init KL TV VC MSE ERM MLE MAP OPT SVM "
    "NN Reg sqrt pi gcd lcm mod std erf abs"
)

# Environments that only lay out rows, with the number of arguments that they take.
ROW_ENVIRONMENTS = {
    **dict.fromkeys(
        _words("equation displaymath math align flalign eqnarray gather multline dmath split aligned "
               "gathered multlined dseries darray subequations"),
        0,
    ),
    **dict.fromkeys(_words("alignat alignedat xalignat xxalignat IEEEeqnarray empheq subarray"), 1),
}  # fmt: skip
