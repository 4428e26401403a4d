"""What the English round each formula says of its part: a hypothesis, a condition, a reason or a claim."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from boundkit.kernel.language.terms import ONE, Term
from boundkit.paper.document import shapes
from boundkit.paper.document.sentences import Mood, Sentence, Slot

PLAIN, LET, CHOOSE, SUPPOSE, WHERE, IF, FOR, SOME, SINCE, CLAIM, GOAL, MENTION = Mood
LASTING = (LET, CHOOSE, SUPPOSE, WHERE)
CONDITIONS = (IF, FOR)
FORWARD = r"\\(?:implies|(?:long)?rightarrow)"
BOTH_WAYS = r"\\(?:iff|(?:long)?leftrightarrow)"
UNIVERSAL = re.compile(r"\b(?:all|any|every|each|general|arbitrary)\b")

ATTACHING = ("with", "such that", "so that", "satisfying", "s.t.", "s.t")
_SHOW = r"(?:show|prove|establish|verify|check|ensure|guarantee|argue|demonstrate)"
# The first that fits at a place is taken, so the longer wordings come first.
_CUES = {
    "idle": r"for (?:example|instance|simplicity|convenience|brevity|now|short|completeness)|so far|as well"
    r"|as follows|as desired|as (?:above|before)|so[- ]called|let us|let's|such as|without loss of generality"
    r"|(?<=\ba )given|(?<=any )given|(?<=the )given|(?<=the )choice|if (?=we (?!have|assume|know)|one |you )",
    "MENTION": r"with equality|equality (?:\w+ ){0,2}(?:if|when)|(?:if and )?only (?:if|when)|iff"
    r"|even (?:if|when|for|though)|except|unless|whether|instead of|rather than|of the form|e\.g\.?|versus"
    r"|(?:who|they|©) assume[sd]?"
    r"|without(?! loss)|no longer|not(?! only| hard| difficult| too)(?=[\w ]{0,25}$)|cannot|neither|either"
    r"|subject to|s\.t\.?(?<=^s\.t\.)|(?:mini|maxi)mi[sz]e$|solv(?:e|ing)(?: the \w+)?$|constraints?$",
    "GOAL": rf"^{_SHOW} that|(?:goal|aim) is to"
    rf"|(?:wants?|needs?|wish|like|suffices|sufficient|remains?|enough|left|goal is|aim|hope|order"
    rf"|have|going) to {_SHOW}|^to (?:{_SHOW}|see|get|obtain|have|make)(?! ?:?$)"
    rf"|we (?!can )(?:\w+ )?(?:{_SHOW}"
    rf"|claim|want|need|require|conjecture)(?! to)|(?:must|should|by) {_SHOW}(?:ing)?|(?:is"
    rf"|are) equivalent to|once we (?:have )?(?:{_SHOW}\w*)"
    r"|(?:claim|statement|theorem|lemma|(?:desired|claimed|required) \w+) (?:\w+ ){0,2}"
    r"(?:(?:reduces|amounts|boils down) to|(?:rewritten|restated) as|becomes|reads)",
    "SOME": r"for (?:some|a suitable|suitable|at least one)|there (?:exists?|is|are|must be)",
    "naming": r"(?:given|defined|denoted) (?:\w+ly )?(?:by|as|to be)|(?:is|are) defined|write"
    r"|writing|call(?:ed)?",
    "LET": r"let|letting|(?:re)?define|defining|denote|denoting|put|fix|fixing|consider|throughout"
    r"|(?:(?<=^)|(?<=we )|(?<=now )|(?<=and )|(?<=, )|(?<=us ))(?:set|draw|sample)(?! of)",
    "CHOOSE": r"take|taking|choose|choosing|pick|picking|(?<!the )(?<!this )setting|substitut(?:e|ing)"
    r"|plug(?:ging)?(?: in)?|choice(?: of)?",
    "SUPPOSE": r"suppos(?:e|ing)|assum(?:e|ing)|w\.?l\.?o\.?g\.?",
    "IF": r"if|when|whenever|provided|(?:as|so) long as|(?:^|in "
    r"|the (?:base |special )?)case(?: of)?(?: \(?\w{1,3}\)? ?:)?(?= *$)"
    r"|in the case (?:when|that)|(?:rounds?|cases?|regime|event|situation) where|on the event"
    r"|condition(?:ed|al|ally) on|under the(?= null| alternative)"
    r"|under the (?:assumption|condition|hypothesis)|\\(?:long)?leftarrow|\\impliedby",
    "FOR": r"for|given|over all",
    "attach": r"(?:where|since) we (?:\w+ )?(?:let|set|put|defined?|denoted?|write|wrote|written)"
    r"|where|here|with|such that|so that|s\.t\.?|satisfying",
    "SINCE": r"since|because|(?:(?<=^)|(?<=, )|(?<=\())as(?=$)|using|use[sd]?|by|due to|follows? from"
    r"|from(?= the fact)|recalling|noting|noticing|observing|applying|thanks to",
    "then": rf"then|thus|hence|therefore|so|consequently|it follows|whence|from which|{FORWARD}|{BOTH_WAYS}",
    "gives": r"gives?|yields?|impl(?:y|ies)|shows|leads to|results in|becomes|means|tells us|proves"
    r"|(?:we|one|you) (?:\w+ ){0,2}?(?:have|has|gets?|obtains?|finds?|sees?|conclude|deduce|arrive at|know)"
    r"|it holds|follows that|to (?:get|obtain|conclude)|can (?:show|verify|check)",
    "that": r"(?:note|notice|observe|recall|see|known?|clear|shown|holds|true|states?|says?|fact) that"
    r"|satisf(?:y|ies)|i\.e\.?|that is|equivalently|in particular|in other words|clearly|indeed|moreover"
    r"|furthermore|similarly|finally|also|but|namely",
}
_CUE = re.compile(
    r"(?<![\w\\-])(?=[a-z\\])(?:"
    + "|".join(f"(?P<{name}>{words})" for name, words in _CUES.items())
    + r")(?![\w-])"
    + r"|(?P<mark>[,;:()|]|\band\b|\bwhile\b|\bwhereas\b|\bor\b)"
)
_NEW_CLAUSE = re.compile(
    r"(?:[;:]|\b(?:and|but|while|whereas|then|so|thus|hence|that|therefore|i\.e\.?|moreover))[ ,]*$"
)
_MAIN_CLAUSE = re.compile(r"\bthen\b|^[\s,]*(?:we|it|there|one)\b|, (?:the|this|an?|its|every|let|define)\b")
_SUBJECT = re.compile(r" ?(?:we|it|there|one|this|the|which|our)\b")
_DESCRIBING = re.compile(
    r"^(?:be|is|are|of|in|on|to|from|at|over|than|has|have|denotes?|-)(?!\w)"
    r"|\b(?:of|in|on|to|from|at|over|than|is|are|be|as|into|between|under|around|that)$"
)
_FILLER = re.compile(
    r"(?:(?:that|the|an?|us|also|now|again|always|simply|just|clearly|in fact|following|simple"
    r"|elementary|basic"
    r"|standard|well-known|known|fact|facts|bound|inequality|identity|relation|estimate|observation"
    r"|upper|lower"
    r"|[\w'-]+'s|definition|assumption|¶|©) ?)*"
)
_IN_OTHER_WORDS = re.compile(r" ?(?:or,? )?(?:that is|i\.e\.?|equivalently|in other words)[, ]*(?:that)?")
_USED_FACT = re.compile(r"\buse[sd]? the fact that$")
_NAMES = re.compile(r"\b(?:as|be|by|choice is)$")
# The relation after these words is true of some things only.
_COLLECTS = re.compile(
    r"\bthe (?:\w+ )?(?:(?:event|probability) (?:that|where)"
    r"|(?:set|number|fraction) of [\w §]*(?:such that|with|where|for which|satisfying))$"
)
# As in "where a = 0 means that nothing is used", which does not say that a = 0.
_EXPLAINS = re.compile(
    r"(?:would )?(?:means?|impl(?:y|ies)|indicates?|signif(?:y|ies)|corresponds? to|says?)\b"
)
# After a condition, and with no comma, these start what the sentence says.
_OWN_SUBJECT = re.compile(
    r"the (?:\w+ )?(?:(?:in)?equality|bound|estimate|identity|relation)"
    r"|(?:(?:is|are) \w+ )?(?:it satisfies|they satisfy)"
)
_HOLDS = re.compile(r"\W*(?:(?:which|always|also) )?(?:holds|is true|is valid)\b")
_GOES_ON = re.compile(r"(?:is|are|be|has|have|denotes?|can|will|would|may|must|does|fails|or)\b|-")
_IMPLIES = re.compile(rf",? ?(?:(?:implies|gives|yields|means)(?: that)?\b|{FORWARD})")
_LIMITING = re.compile(r"\b(?:large|small|enough|some|suitabl|first|last|most|odd|even|matrices|complex)")
_SAYS_NOTHING = re.compile(r"(?:\W|\b(?:that|we|have|now|also|first|the following|holds?|further|so)\b)*")


@dataclass
class _State:
    mood: Mood
    cue: str = ""
    governor: Mood | None = None  # the hypothesis that a "for all" or a "with" stands in
    asserts: bool = False  # a formula that stands here is a clause of its own
    filled: bool = False  # the cue has had a formula
    joined: bool = True
    named: bool = False


def with_moods(sentence: Sentence, opening: Mood = PLAIN) -> list[Slot]:
    """Its slots, and one more for each condition in words alone. `opening` is the mood that it starts in."""
    if not sentence.slots and opening is PLAIN and not re.search("suppos|assum", sentence.tail):
        return []
    reader = _Reader(sentence, opening)
    for place, slot in enumerate(sentence.slots):
        reader.read(slot, sentence.slots[place + 1 :])
    reader.end_cue(reader.scan(sentence.tail))
    return reader.slots


class _Reader:
    def __init__(self, sentence: Sentence, opening: Mood) -> None:
        self.sentence, self.slots = sentence, list[Slot]()
        self.state = _State(opening, asserts=True, governor=opening if opening is SUPPOSE else None)
        self.outside: list[_State] = []  # of brackets
        self.concluded = False
        self.is_reason = False  # "we used the fact that" has come after a display, and no "hence" since

    def end_cue(self, words: str) -> None:
        state = self.state
        if state.filled or not state.cue or _SAYS_NOTHING.fullmatch(words):
            return
        if state.mood in (IF, SUPPOSE) or (state.mood in (FOR, SOME) and _LIMITING.search(state.cue + words)):
            mood = SUPPOSE if state.mood is SUPPOSE else IF
            start = self.slots[-1].start if self.slots else self.sentence.start
            self.slots.append(Slot(None, start, mood=mood, cue=state.cue, noun=words, joined=state.joined))
            state.filled = True

    def scan(self, words: str) -> str:
        """Takes in their cues, and gives the words after the last."""
        end = 0
        for found in _CUE.finditer(words):
            kind, cue = found.lastgroup or "", found[0]
            if kind == "idle":
                continue
            passed, end = words[end : found.start()].strip(), found.end()
            if kind not in ("attach", "that") and cue not in ("and", "or"):
                self.end_cue(passed)
            if kind == "mark":
                self._mark(cue, words[end:])
            else:
                self._cue(kind, cue, words[: found.start()], passed)
        return words[end:].strip()

    def _mark(self, mark: str, after: str) -> None:
        state = self.state
        if mark == "(":
            self.outside.append(replace(state))
            goes_on = state.mood in (*LASTING, IF) or (state.mood is SINCE and not state.cue)
            self.state = replace(state) if goes_on else _State(PLAIN, joined=False)
        elif mark == ")" and self.outside:
            self.state = self.outside.pop()
        elif mark == "|":
            self.state = _State(PLAIN, joined=False)
        elif mark == "while" and not after.strip() and not any(x.mood is CLAIM for x in self.slots):
            self._cue("IF", mark, "", "")
        elif mark in (";", "while", "whereas"):
            self.state = _State(PLAIN, asserts=True)
        elif (
            state.mood is FOR and state.filled and re.match(r" (?:and )?(?:every|all|any|each)\b", after)
        ) or (state.mood is GOAL and _IN_OTHER_WORDS.fullmatch(after)):
            return
        elif mark == "and" and state.mood is FOR and not state.filled:
            self._main_clause()
        elif mark in ",:" and after.strip(" ,") not in ("", "and") and not after.startswith(" and"):
            if state.mood not in LASTING or state.cue.endswith("ing") or _SUBJECT.match(after):
                self._main_clause()
        elif mark in ",:" and self._is_complete(mark):
            self._main_clause()

    def _is_complete(self, comma: str) -> bool:
        """Whether the clause that this ends needs no formula, as "by convexity," and "to see this," do."""
        state = self.state
        if state.mood is GOAL:
            return state.cue.startswith("to") and comma == ","
        if state.filled:
            return not (self.slots and self.slots[-1].chain)
        return state.mood in (SINCE, FOR, CHOOSE, MENTION, PLAIN)

    def _main_clause(self) -> None:
        state = self.state
        mood = state.governor if state.mood in (FOR, SOME) and state.governor else PLAIN
        self.concluded |= state.mood is SINCE
        self.state = _State(mood, governor=state.governor if mood is not PLAIN else None, asserts=True)

    def _cue(self, kind: str, cue: str, before: str, passed: str) -> None:
        state = self.state
        joined = bool(_NEW_CLAUSE.search(before)) or not any(map(_may_be_trailed, self.slots))
        hypothesis = state.mood if state.mood in (*LASTING, IF, GOAL, MENTION) else state.governor
        if _USED_FACT.search(f"{before}{cue}"):
            self.is_reason = any(x.displayed for x in self.slots)
        self.is_reason &= (
            kind != "then" and not cue.startswith(("we ", "to ")) and not before.endswith("which ")
        )
        if kind == "then" or (kind == "gives" and self._ends_clause(cue, before)):
            self.concluded = True
            self.state = _State(CLAIM, cue, asserts=True)
        elif cue == "so that" and state.mood is not CHOOSE:
            self.concluded, self.state = True, _State(CLAIM, cue, asserts=True)
        elif kind == "that" and cue.endswith(" that") and state.mood in (LET, WHERE, CHOOSE) and state.filled:
            self.state = _State(PLAIN, asserts=True)
        elif kind in ("gives", "that"):
            if state.mood is FOR:
                self._main_clause()
            self.state.asserts = True
        elif kind == "naming":
            mood = state.mood if state.mood in (*LASTING, GOAL) else PLAIN
            self.state = replace(state, mood=mood, cue=cue, named=True, asserts=cue.startswith("writ"))
        elif kind == "attach":
            self.state = self._attached(cue, hypothesis)
        elif kind == "SINCE" and state.mood in (LET, SUPPOSE, CHOOSE, IF) and cue[:3] in ("by", "use", "usi"):
            state.asserts = False
        elif cue == "as" and state.mood is LET and state.cue.startswith("defin") and not before:
            return
        elif (
            state.mood is MENTION
            and kind in ("IF", "FOR", "SUPPOSE", "CHOOSE")
            and not (joined and state.filled)
        ):
            state.cue = cue
        else:
            inside = (
                hypothesis
                if kind in ("FOR", "SOME") and not (joined and state.mood is IF and state.filled)
                else None
            )
            is_verb = (
                kind == "CHOOSE"
                and "we" not in before.split()
                and bool(re.search(r"\b(?:can|may|could)$", before.strip()))
            )
            named = kind == "LET" and cue not in ("consider", "fix", "throughout")
            self.state = _State(MENTION if is_verb else Mood[kind], cue, inside, True, False, joined, named)

    def _ends_clause(self, verb: str, before: str) -> bool:
        """Whether "we have" starts the main clause, as it does not in "if we have"."""
        state = self.state
        if state.mood is GOAL:
            return state.filled and verb.startswith("we")
        if state.mood in (LET, SUPPOSE, IF, MENTION):
            return state.filled and verb.startswith(("we", "one", "it")) and not before.endswith("and ")
        is_governed = state.governor in (SUPPOSE, IF, GOAL, MENTION) or (
            state.governor and not verb.startswith("we")
        )
        return not (state.mood in (FOR, SOME) and is_governed)

    def _attached(self, cue: str, hypothesis: Mood | None) -> _State:
        state = self.state
        cue = "where" if " we " in cue else cue
        if cue in ("where", "here") and state.mood not in (IF, FOR, SUPPOSE, MENTION):
            return _State(WHERE, cue, asserts=True, joined=False, named=True)
        if state.mood in (*LASTING, *CONDITIONS, SOME, MENTION):
            return replace(state, cue=cue, asserts=True, named=cue == "where", filled=True)
        mood = MENTION if state.mood is SINCE else PLAIN
        return _State(mood, cue, hypothesis, joined=False, named=cue == "with" and mood is PLAIN)

    def read(self, slot: Slot, later: list[Slot]) -> None:
        noun = self.scan(slot.lead)
        last = self.slots[-1] if self.slots else None
        if self._is_main_display(slot, noun) or (last and self._starts_main_clause(slot, last, later)):
            self.end_cue(noun)
            self._main_clause()
        state = self.state
        slot.mood, slot.cue, slot.joined = state.mood, state.cue, state.joined
        slot.noun = noun.removeprefix("that").strip()
        slot.named, slot.concluded = state.named, self.concluded
        slot.nested = state.governor is not None
        has_cue = not last or bool(_CUE.search(slot.lead)) or not slot.lead
        slot.opens = has_cue and not _DESCRIBING.search(noun.removeprefix("that").strip())
        self._refine(slot, last)
        if self.is_reason and slot.mood is CLAIM and not slot.displayed:  # "... that convexity implies A"
            slot.mood, slot.joined = SINCE, False
        state.filled = True
        self.slots.append(slot)

    def _is_main_display(self, slot: Slot, noun: str) -> bool:
        """A display is what its sentence says, unless the words just before it make it something else."""
        state = self.state
        if not (slot.displayed and slot.is_relation) or (self.slots and self.slots[-1].math == slot.math):
            return False
        if re.search(r"\bfor all$", slot.lead) or state.mood in (PLAIN, CLAIM, SINCE, GOAL):
            return False
        is_restated = bool(re.search(r"(?:i\.e|that is|such that|satisf\w+)\W*$", slot.lead))
        is_naming = bool(slot.chain and slot.chain.signs[0].op in ("Eq", ":=") and slot.sides)
        is_naming = is_naming and shapes.is_name(slot.sides[0])
        follows_comma = slot.lead.endswith(",") and not is_restated and not slot.lead.endswith("and,")
        if state.mood in (LET, WHERE):
            return not is_naming and not is_restated and (follows_comma or len(noun.split()) > 1)
        if state.mood is CHOOSE:
            return not (is_restated or is_naming) or follows_comma or len(noun.split()) > 3
        if state.mood in (FOR, SOME):
            return not (is_restated and _MAIN_CLAUSE.match(slot.tail))
        if state.mood is MENTION:
            return follows_comma
        return (follows_comma and state.filled) or (
            state.mood is IF and slot.lead.endswith(",") and not is_restated
        )

    def _starts_main_clause(self, slot: Slot, last: Slot, later: list[Slot]) -> bool:
        """Whether the second formula of "for x > 0, y > 0" is what the sentence says."""
        state = self.state
        if not (state.filled and slot.is_relation):
            return False
        if not (state.mood in (*CONDITIONS, SINCE, CHOOSE, SOME) or state.cue.endswith("ing")):
            return False
        if state.mood in CONDITIONS and not state.governor and _OWN_SUBJECT.fullmatch(slot.lead):
            return True
        if slot.displayed and last.math != slot.math:
            return state.mood is SINCE and not slot.lead.endswith("and")
        if slot.displayed:
            if state.mood is FOR and slot.lead in ("", ":") and not _is_side_condition(slot):
                return True
            is_next = slot.lead.strip(" ,:)") == "" and (state.joined or "," not in slot.lead)
            return (
                is_next
                and (state.joined or bool(slot.chain and slot.chain.starts_row))
                and not _is_side_condition(slot)
            )
        if not (slot.lead.endswith((",", ":")) and state.joined):
            return False
        return not any(_MAIN_CLAUSE.search(x) for x in (slot.tail, *(x.tail for x in later[:2]))) and not any(
            x.is_relation and x.lead in ((",", ":", "") if x.displayed else (",",)) for x in later[:1]
        )

    def _declares(self, slot: Slot) -> bool:
        """As "a step size $h > 0$" and "the loss is defined as $L = 1$" do."""
        links, op = slot.links, slot.chain.signs[0].op if slot.chain else ""
        if op == ":=" or (op == "Eq" and slot.named and bool(links) and shapes.is_name(links[0].args[0])):
            return True
        return bool(slot.noun and links) and slot.opens and not self.concluded and all(map(_is_kind, links))

    def _refine(self, slot: Slot, last: Slot | None) -> None:
        """By the formula's own shape, and by the words after it."""
        if not slot.is_relation:
            return
        if re.match(r"\W*or\b(?! equiv)", slot.tail) or re.search(r"\bor(?: if)?$", slot.lead):
            slot.doubt = "it is one of several alternatives"
        if last and last.mood is CLAIM and slot.lead == "while" and all(map(shapes.is_plain, slot.links)):
            last.doubt = slot.doubt = '"while" may give a condition'
        leads = " § ".join(x.lead for x in (*self.slots[-2:], slot))
        is_explained = slot.mood is WHERE and _EXPLAINS.match(slot.tail)
        if slot.mood in (LET, WHERE) and not slot.displayed and (is_explained or _COLLECTS.search(leads)):
            slot.mood, self.state = MENTION, _State(MENTION, slot.cue, filled=True)
        elif last and _limits(slot, last) and not _IMPLIES.match(slot.tail):
            is_nested = last.mood in (*LASTING, IF)
            slot.mood, slot.cue, slot.joined, slot.nested = FOR, "for", False, is_nested
            self.state = self.state if is_nested else _State(FOR, "for", filled=True, joined=False)
        elif slot.mood in (PLAIN, CLAIM, SINCE):
            self._refine_claim(slot)
        elif slot.mood in (FOR, CHOOSE, WHERE, LET) and not slot.displayed:
            is_far = not slot.opens or (slot.mood is FOR and slot.noun.startswith("the "))
            is_attached = slot.cue in ATTACHING and slot.mood is not WHERE
            if is_far and not is_attached and not all(map(shapes.is_range, slot.links)):
                slot.mood = (
                    slot.mood if _NAMES.search(slot.lead) and (slot.named or slot.mood is CHOOSE) else PLAIN
                )

    def _joined_to(self, slot: Slot) -> Iterator[Slot]:
        """The A of "A and B implies C", in one formula."""
        for earlier in reversed(self.slots):
            is_condition = earlier.mood is CLAIM and earlier.links and _may_be_supposed(earlier)
            if not (is_condition and earlier.math == slot.math and slot.lead in (",", "and", ", and")):
                return
            yield (slot := earlier)

    def _refine_claim(self, slot: Slot) -> None:
        holds = bool(_HOLDS.match(slot.tail))
        is_clause = holds or (
            self.state.asserts and bool(_FILLER.fullmatch(slot.noun)) and not _GOES_ON.match(slot.tail)
        )
        if _IMPLIES.match(slot.tail) and _may_be_supposed(slot):
            for part in (slot, *self._joined_to(slot)):
                part.mood, part.cue, part.joined = IF, "if", True
        elif slot.mood is SINCE and slot.displayed and slot.cue == "as":
            slot.mood, slot.named = CLAIM, True
        elif (
            slot.mood is SINCE and is_clause and not (slot.displayed and slot.concluded and slot.cue == "by")
        ):
            return
        elif slot.displayed or is_clause:
            slot.concluded |= slot.mood is SINCE
            slot.mood = CLAIM
        elif self._declares(slot):
            is_chosen = slot.cue == "with" and slot.named and slot.links[:1] and slot.links[0].op == "Eq"
            slot.mood, slot.joined = WHERE, slot.joined and slot.cue != "with"
            slot.named &= not is_chosen
        else:
            slot.mood = PLAIN


def _may_be_trailed(slot: Slot) -> bool:
    return slot.mood is not FOR and (slot.is_relation or slot.mood in LASTING) and slot.mood is not PLAIN


def _is_kind(link: Term) -> bool:
    """Whether it says no more than a noun would: x > 0, n >= 1 or x in S."""
    is_sign = link.op in shapes.ORDERS and not (link.args[0].value or link.args[1].value)
    is_count = link.op == ">=" and link.args[1] is ONE
    return shapes.is_range(link) and (link.op not in shapes.ORDERS or is_sign or is_count)


def _limits(slot: Slot, last: Slot) -> bool:
    """Whether it gives a range to the formula before it, with no word between them."""
    if slot.lead.strip(" ,(") or not (last.is_relation and _is_side_condition(slot)):
        return False
    indices = frozenset[str]().union(*map(shapes.indices, last.phrases))
    if any(x.name in indices for link in slot.links for x in shapes.subjects(link)):
        return last.mood in (CLAIM, IF, *LASTING)
    is_plain = all(map(shapes.is_plain, last.links))
    return last.math == slot.math and (last.mood is CLAIM or (last.mood in LASTING and not is_plain))


def _is_side_condition(slot: Slot) -> bool:
    """As the t > 0 and the i = 1, ..., n after a formula are."""
    links = slot.links
    if not links or (
        slot.chain and slot.chain.starts_row and slot.displayed and not slot.lead.endswith("and")
    ):
        return False
    counts = links[0].op == "Eq" and links[0].args[1].op in ("sequence", "list")
    return counts or all(map(shapes.is_plain, links))


def _may_be_supposed(slot: Slot) -> bool:
    """Whether the A of "A implies B" is a hypothesis, and no step of its own."""
    is_first = not re.search(FORWARD, slot.lead) and slot.mood is not SINCE
    is_short = len(slot.links) == 1 or all(map(shapes.is_plain, slot.links))
    return is_first and is_short and bool(slot.chain and slot.chain.sides[0])
