"""What the English round each formula says of its part: a hypothesis, a definition, a reason or a claim."""

import re
from dataclasses import dataclass, field
from enum import IntEnum
from itertools import takewhile
from typing import NamedTuple

from boundkit.paper.source import Math

LONGEST_CLAUSE = 400


def _any_word(words: str, then: str = "") -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(words.split()).replace('_', ' ')})\b{then}")


_SECTION = re.compile(r"\\(?:part|chapter|section|subsection|appendix)\b")
_RESULT = re.compile(
    r"\\(begin|end)\{(\w*?(?:proof|theo|thm|lem|prop|claim|conj|restat)|pf|cor|fact|obs|ex|prob|rem)"
)
_SENTENCE_END = re.compile(r"(?<!\.[a-z])(?<!\bcf)(?<!\beq)[.?!](?!\w)|\\(?:begin|end)\{.*?\}|\\item\b")
_MARKUP = re.compile(r"\\(?:label|ref|eqref|cite)\{.*?\}|\\\w+")
_ROLES = {
    word: role
    for role, cues in {
        "let": "let define defining denote set setting put write writing fix",
        "where": "where",
        "suppose": "suppose assume assuming take taking choose choosing pick consider substituting "
        "generality",
        "if": "if for when whenever provided given with satisfying such long case",
        "since": "since because as using recall recalling",
    }.items()
    for word in cues.split()
}
_FILLERS = _any_word(
    "that all any every each an? the us also now further fixed some arbitrary reals? integers? natural "
    "numbers? positive non-?negative constants? parameters? (?<=long_)as "
    "general instead only merely"
)
_CONTRARY = _any_word(
    r"with_equality equality_(?:\w+_)?(?:if|when) (?:only|even)_(?:if|when|for) except fails? false wrong "
    "not unless tight contradiction without(?!_loss) no_longer"
)
_JUSTIFYING = _any_word("because since follows use[ds]? using due by")
_OTHER_CASE = _any_word(
    r"otherwise conversely in_general (?:other|second|general)_case without(?!_loss) no_longer "
    r"(?:drop|remove|relax|lift)\w*_(?:this|the|that)_(?:\w+_)?(?:assumption|condition|restriction) "
    "(?:suppose|assume)_(?:only|instead|merely)"
)
_CASE = re.compile(r"\bcase[ ~]\(?(?:\d|[ivx]+|[a-c])\)? ?[:.(}]")
_STEP = _any_word("(?:in)?equalit(?:y|ies) steps? line here this_(?:holds|follows|is_true)")
_CONCLUDING = _any_word("then hence so thus therefore have get obtain gives yields follows")
_CHOSEN = _any_word(
    "(?<!fix_)some exists? there_(?:is|are) suitable universal absolute large small (?:choice|definition)_of "
    "(?:least|most|exactly)_one",
    r"[\w ]*$",
)
_SUPPOSING = _any_word(
    r"suppose assume assuming if provided whenever such satisfying subject_to constraint solv[\w_]+",
    r"(?: that)?\W*$",
)
_DEFINING = _any_word(
    "let define[ds]? set put where denote consider choose take (?:choos|tak|[sl]ett)ing", r"[\w ]*\W*$"
)
_DESCRIPTION = re.compile(
    r"(?:be|is|are) (?:an?y? |two )?((?:positive|non-?negative|integers?|natural| )++)(?!or\b)"
)
_MAYBE_ZERO = re.compile(r"[^.]{0,40}\b(?:possibly|(?:may|can|could) be) (?:zero|0)")
_ATTACHING = ("with", "such", "satisfying")
_GOVERNING = _any_word("let suppose assume fix take choose pick consider")
_OPENING = _any_word("assuming taking choosing setting substituting")  # a main clause must follow
_ASSERTING = _any_word("then hence thus therefore so have gives yields follows exists? there satisfies")
_MAIN_CLAUSE = re.compile(
    r"[\s,]*(?:then|we|it|there|one|the|this|an?|its|their|every|let|define|set)\b(?! \w+ \w+ing\b)"
)
_EVERY = re.compile(
    r"\b(?:for|given)(?: (?:all|any|every|each|general|arbitrary|an?|positive|non-?negative|real"
    r"|integers?|numbers?|index|indices|rounds?|times?|steps?))* *$"
)
_NARROWING = re.compile(
    r"(?:odd|even|prime|such|with|satisfying|in|that|except|other|but|for which|is|denotes?)\b"
)
_CONDITIONAL = re.compile(r",? ?(?:if|when|whenever|unless|provided|only|except)\b")
_CITED = re.compile(r"\W*it is (?:well[- ])?known that\b(?!.*\b(?:if|when|then|so|hence|thus|for (?!the)))")
_CLAIMING = _any_word("claim show prove verify conjecture")
_NAMING = _any_word("function given_by defined_(?:by|as) with for be", r"\W*$")
_REDUCTIO = _any_word(
    r"(?:for|towards?|by|of|seeking|get|derive|reach)_(?:an?_|the_sake_of_)?contradiction to_the_contrary "
    "(?:suppose|assume)_(?:not|otherwise|the_contrary|the_opposite)"
)
_ABSURD = re.compile(
    r"[^.]{0,80}?(?:\. (?:but )?this [^.]{0,20})?\b(?:contradict|absurd|impossible"
    r"|(?:is|be) (?:false|wrong|not true)|(?:does|do|need) not hold|cannot hold|fails)"
)
_DENYING = _any_word(
    r"(?:false|not_true|not_the_case)_that cannot_have tempting would "
    r"(?:when|whenever|iff?|unless|update)\W*$ "
    # A hypothesis in words alone, as in "setting the derivative to zero gives".
    r"(?:setting|assum\w+|suppose|provided|when|if(?!_we|_one))_\w+ "
    r"at_(?:the|an?|its)_\w+(?:um|i[sz]er|ibria) (?:order|optimality|stationarity|kkt)_conditions?"
)
_EQUATING = _any_word("equating solving (?:to|equals?)_zero")
_CLAUSE = r"\b(?:then|we|so|it|there|hence|thus|one|by|let|holds|gives|yields)\b"
_EPITHETS = re.compile(
    rf"\b(?:for|let|fix|given|take|choose|pick|consider|any|every|all|each"
    r"|an?(?!.* (?:of|on|in|to|by|from|with|at|than|is|are)\b))"
    rf"((?: (?!{_CLAUSE})[\w-]+){{0,4}}) *$"
)
_PREDICATE = re.compile(
    r"(?:(?:, which |to |must |should )?(?:be|is|are)|denotes?|, an?|\(assumed)\b"
    rf"(?:(?!{_CLAUSE}|, (?:the|this|an?) )[^.:;])*"
)
_TAIL = re.compile(rf"(?:(?!{_CLAUSE}|\b(?:the|this|an?)\b)[\w ])*")
_UNDERSTOOD = _any_word(
    r"the_(?:\w+_)?(?:number|probability)_of.* probabilit(?:y|ies) be is are to which denotes? and such that "
    "with where for if in two three some given variables? values? scalars? vectors? index indices "
    "rounds? steps? sizes? samples? learning_rate"
)


class Place(NamedTuple):
    """Counts, each within the one before. A result is a theorem with its proof, or a branch of a proof."""

    section: int = 0
    result: int = 0
    case: int = 0  # a numbered one
    display: int = 0
    sentence: int = 0


START = Place()


class Reach(IntEnum):
    """What is said holds while this many counts of its place stay as they are."""

    PAPER = 0
    SECTION = 1
    RESULT = 2
    CASE = 3
    DISPLAY = 4
    SENTENCE = 5
    NONE = 6


@dataclass
class Cue:
    place: Place
    role: str = ""  # of an inline formula: let, where, suppose, if, since, or none
    reach: Reach = Reach.SENTENCE
    trailing: bool = False  # it is a condition of the display before it, or a reason for it
    listed: bool = False  # it goes on with a list, as b does in "positive $a$ and $b$"
    kinds: str = ""  # "positive integer"
    epithets: str = ""  # the words between "for" or "fix" and the formula
    has_relation: bool = False
    vague: bool = False  # "for some $c$", "if $x < 0$ or ..."
    contrary: bool = False  # "unless $x = 0$"
    universal: bool = False  # "for all $i$", and not "for odd $i$"
    unsure: bool = False  # it may be the conclusion, as the second of "for $x > 0$, $y > 0$" may
    in_theorem: bool = False  # in its statement
    cited: bool = False  # "it is known that ..."
    conclusions: int = 0  # how often its sentence has gone from what it supposes to what it says
    denied: bool = False  # of a display: it may be false on purpose, as in a proof by contradiction
    lead: str = field(default="", repr=False)  # the words of its sentence since the formula before
    following: str = field(default="", repr=False)  # the words up to the next formula

    @property
    def supposes(self) -> bool:
        promised = self.in_theorem and self.conclusions and re.search("such|satisfying", self.lead)
        return bool(_SUPPOSING.search(self.lead)) and not (self.contrary or promised)

    @property
    def claims(self) -> bool:
        """Whether `name = ...` is yet to be shown, and so defines nothing."""
        if self.defines or self.supposes:
            return False
        return bool(_CLAIMING.search(self.lead)) or (
            self.in_theorem and (self.conclusions > 0 or not _NAMING.search(self.lead))
        )

    def is_called(self, words: str) -> bool:
        """Whether one of the `words` describes it, as in "let $p$ be the failure probability"."""
        return bool(re.match(rf"(?:be|is|are|denotes?) [\w ,-]{{0,40}}\b(?:{words})\b", self.following))

    @property
    def frees(self) -> bool:
        """Whether it is of all values, as in "for any real $x$" and "let $n$ be any integer"."""
        every = self.universal and re.search(r"\b(?:all|any|every|each|general|arbitrary)\b", self.lead)
        arbitrary = re.match(r"(?:be|is) (?:any|an arbitrary|arbitrary)\b", self.following)
        return bool(every or arbitrary or re.search("whatever|regardless|(?:dropping|without) ", self.lead))

    @property
    def anew(self) -> bool:
        """Whether it lets a letter run over a range, so that a definition of the letter is at an end."""
        return self.frees or (self.has_relation and self.role == "if" and _last_word(self.lead) == "for")

    @property
    def narrows(self) -> bool:
        """Whether it may be meant beside what was just said, as in "Let $x > 0$. If $x < 1$"."""
        return self.role in ("if", "suppose", "where") and not (
            self.anew or self.contrary or self.epithets or re.search(r"\b(?:now|instead|only)\b", self.lead)
        )

    @property
    def has_unread_words(self) -> bool:
        """Whether more is said of it than is understood: "for even $n$", "let $a$ and $b$ be distinct"."""
        after = _PREDICATE.match(self.following) or (self.role and _TAIL.match(self.following))
        return bool(set(_words(_UNDERSTOOD.sub("", f"{self.epithets} {after[0] if after else ''}"))) - {","})

    @property
    def states_a_range(self) -> bool:
        """Whether its relations may be what is now supposed, and are no reason and no conclusion."""
        return self.role != "since" and bool(self.role or not _CONCLUDING.match(_last_word(self.lead)))

    @property
    def redefines(self) -> bool:
        return _last_word(self.lead) in ("let", "define", "redefine", "set", "put")

    @property
    def concludes(self) -> bool:
        return bool(_CONCLUDING.search(self.lead))

    @property
    def defines(self) -> bool:
        return bool(_DEFINING.search(self.lead)) and not self.concludes


def cues_of(formulas: list[Math], last_words: str) -> list[Cue]:
    following = [*(math.before for math in formulas[1:]), last_words]
    reader = _Reader()
    cues = [reader.cue(math, after.lower()) for math, after in zip(formulas, following, strict=False)]
    _tell_conclusions(formulas, cues)
    for number, (math, cue) in enumerate(zip(formulas, cues, strict=False)):
        if math.displayed:
            inline = takewhile(
                lambda later: not formulas[later].displayed, range(len(cues))[number + 1 :][:3]
            )
            rest = " ".join([cue.following, *(cues[later].following for later in inline)])
            cue.denied |= bool(_ABSURD.match(rest))
    return cues


def _tell_conclusions(formulas: list[Math], cues: list[Cue]) -> None:
    """What is unsure is a hypothesis only if the main clause is still to come."""
    to_come = False
    for number in reversed(range(len(cues))):
        cue, last = cues[number], number + 1 == len(cues)
        if not cue.unsure:
            continue
        if last or not cues[number + 1].unsure or cues[number + 1].place != cue.place:
            displayed = not last and formulas[number + 1].displayed and not cue.following.strip(" ,:")
            to_come = displayed or bool(_MAIN_CLAUSE.match(cue.following))
        if not to_come and _last_word(cue.lead) not in _ATTACHING:
            cue.role = ""
        elif not to_come:
            cue.reach = Reach.SENTENCE


class _Reader:
    def __init__(self) -> None:
        self.last, self.previous = Cue(START), Math(0, False, [])
        self.clause = ""  # the words of this sentence, since its last display if it has one
        self.within = ""  # "theorem", "example" or "proof"
        self.justifying = False
        self.reductio: tuple[int, ...] | None = None  # the result in which a contradiction is sought

    def cue(self, math: Math, following: str) -> Cue:
        if math.aside:
            role = _ROLES.get(_last_word(math.before[-LONGEST_CLAUSE:].lower()), "since")
            return Cue(self.last.place, role, reach=Reach.DISPLAY)
        words = math.before.lower()
        place = self._place(math, words)
        lead = _SENTENCE_END.split(words)[-1][-LONGEST_CLAUSE:]
        same = place.sentence == self.last.place.sentence
        self.clause = (
            f"{self.clause} {lead}"[-LONGEST_CLAUSE:] if same and not self.previous.displayed else lead
        )
        cue = Cue(place, lead=lead, following=following, contrary=bool(_CONTRARY.search(self.clause)))
        cue.in_theorem, cue.conclusions = self.within == "theorem", len(_ASSERTING.findall(self.clause))
        if "contradict" in words or _REDUCTIO.search(words):
            self.reductio = place[:2] if _REDUCTIO.search(words) else None
        if math.displayed:
            cue.denied = self.reductio == place[:2] or bool(
                _DENYING.search(lead) or _EQUATING.search(self.clause)
            )
        else:
            cue.has_relation = any(token.kind == "RELATION" for token in math.tokens)
            self._describe(cue, following, same_sentence=same)
            near = place[:2] == self.last.place[:2] and len(_SENTENCE_END.findall(words)) <= 1
            cue.trailing = near and self._trails(cue, same_sentence=same)
            if cue.trailing and self.justifying:
                cue.role = cue.role or "since"
            cue.cited = bool(_CITED.match(self.clause))
            if (
                cue.cited and math.tokens[:1] and math.tokens[0].inside
            ):  # an expectation, and no law of algebra
                cue.role = cue.role or "suppose"
            self._attach(cue)
            cue.reach = self._reach(cue)
        self.last, self.previous = cue, math
        return cue

    def _place(self, math: Math, words: str) -> Place:
        section, result, case, display, sentence = self.last.place
        if new_section := bool(_SECTION.search(words)):
            section, self.within = section + 1, ""
        for side, kind in _RESULT.findall(words):
            proof = kind.endswith(("proof", "pf"))
            result += (side, proof) in (("begin", False), ("end", True))
            stated = "example" if kind in ("ex", "prob", "rem") else "theorem"
            self.within = "" if side == "end" else "proof" if proof else stated
        result += bool(_OTHER_CASE.search(words))
        case = case * ((section, result) == self.last.place[:2]) + bool(_CASE.search(words))
        stop = [token.text for token in self.previous.tokens if token.kind not in ("row", "tab", "gap")][-1:]
        capital = self.previous.displayed and math.before[:1].isupper()
        sentence += bool(new_section or capital or stop == ["."] or _SENTENCE_END.search(words))
        joined = math.displayed and sentence == self.last.place.sentence  # as in "for x > 0, A and B"
        return Place(section, result, case, display + (self.previous.displayed and not joined), sentence)

    def _describe(self, cue: Cue, following: str, *, same_sentence: bool) -> None:
        words, carried = _words(cue.lead), same_sentence and not self.previous.displayed
        cue.listed = carried and cue.lead.strip(" ,") in ("", "and")
        if words and words[-1] in _ROLES:
            cue.role = _ROLES[words[-1]]
        elif re.match(r"\W*throughout(?: (?:this|the|these) \w+)?\W*$", cue.lead):
            cue.role = "let"
        elif cue.lead.strip(" ,") == "here":
            cue.role = "where"
        elif carried and words[-1:] in ([], [","], ["and"]) and not cue.concludes:
            cue.role = self.last.role
        after_its_condition = carried and re.fullmatch(r"[ ,(]*(?:where|with)?", cue.lead.strip())
        cue.universal = not _NARROWING.match(following) and bool(
            _EVERY.search(cue.lead)
            or (self.last.universal if cue.listed and self.last.role == "if" else after_its_condition)
        )
        epithets = _EPITHETS.search(_MARKUP.sub("", cue.lead))
        cue.epithets = self.last.epithets if cue.listed else epithets[1] if epithets else ""
        described = _DESCRIPTION.match(following)
        adjectives = self.last.kinds if cue.listed else " ".join(cue.lead.split()[-2:])
        cue.kinds = f"{adjectives} {described[1]}" if described else adjectives
        cue.kinds += " non-negative" * bool(_MAYBE_ZERO.match(following))
        hedged = re.match(r"\W*or\b|(?:is )?(?:large|small|sufficiently|false)|fails|does not", following)
        if cue.role in ("let", "where", "suppose"):
            hedged = hedged or _CONDITIONAL.match(following)
        hedged = hedged or (re.match(r"\W*or\b", cue.lead) if carried else None)
        cue.vague = bool(hedged or _CHOSEN.search(cue.lead)) and following[:1] != "-"  # an $\epsilon$-net

    def _attach(self, cue: Cue) -> None:
        """A "with $x > 0$" is part of the "let" before it. Elsewhere it may be part of a conclusion."""
        word, governing = _last_word(cue.lead), _GOVERNING.findall(self.clause)
        if cue.trailing or not cue.role:
            return
        if word in _ATTACHING and governing and not cue.conclusions:
            cue.role = _ROLES[governing[-1]]
        elif word in _ATTACHING or (cue.in_theorem and re.search(r"\b(?:can|may) \w+ *$", cue.lead)):
            cue.unsure = True
        elif word not in _ROLES and (cue.role == "if" or _OPENING.search(self.clause) or ";" in cue.lead):
            cue.unsure = (
                cue.lead.strip() != "and" or self.last.unsure or (cue.in_theorem and cue.conclusions > 0)
            )

    def _trails(self, cue: Cue, *, same_sentence: bool) -> bool:
        if not (self.previous.displayed or self.last.trailing):
            return False
        reasoned, of_a_step = bool(_JUSTIFYING.search(cue.lead)), bool(_STEP.search(cue.lead))
        if not same_sentence:
            self.justifying = reasoned and of_a_step
            return self.justifying or bool(
                re.fullmatch(r"\W*(?:here|this holds for (?:all|any|every))\W*", cue.lead)
            )
        if cue.concludes and not of_a_step and "follows" not in cue.lead:
            return False
        if self.previous.displayed:
            self.justifying = reasoned
            opening = re.sub(r"^[ ,]*(?:(?:which )?(?:holds|(?:is )?(?:valid|true)))?", "", cue.lead)
            return reasoned or "".join(_words(opening)[:1]) in _ROLES
        self.justifying |= reasoned
        return self.justifying or (
            bool(self.last.role) and not re.search(r"\b(?:and|while) (?:if|for)", cue.lead)
        )

    def _reach(self, cue: Cue) -> Reach:
        if "throughout" in self.clause:
            return Reach.PAPER
        if cue.place.case and cue.role == "suppose" and not cue.trailing:
            return Reach.CASE
        if (self.within in ("theorem", "example") and cue.role != "since") or (
            cue.role == "suppose" and not cue.trailing
        ):
            return Reach.RESULT
        if cue.role in ("let", "where"):
            return Reach.RESULT if self.within else Reach.SECTION
        return Reach.DISPLAY if cue.trailing else Reach.SENTENCE


def _last_word(text: str) -> str:
    return "".join(_words(text)[-1:])


def _words(text: str) -> list[str]:
    return re.findall("[a-z]+|,", _FILLERS.sub(" ", _MARKUP.sub(" ", text)))
