"""The words that tell that a formula may be false on purpose, or may rest on what was not read."""

import re
from collections.abc import Iterator, Sequence

from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import Term
from boundkit.notation.phrases import BINDERS, MEANS, binder_of
from boundkit.paper.document import shapes
from boundkit.paper.document.clauses import Clause
from boundkit.paper.document.formulas import Formula
from boundkit.paper.document.moods import CHOOSE, GOAL, IF, LET, MENTION, SINCE, SOME
from boundkit.paper.document.scopes import Fact, Kind, Scope, Standing
from boundkit.paper.document.sentences import Slot
from boundkit.paper.document.stating import Stater
lazy from boundkit.paper.document.links import Citing

_REDUCTIO = re.compile(
    r"\b(?:for|towards?|by|of|seeking|get|derive|reach) (?:an? |the sake of )?contradiction\b|to the contrary"
    r"|\b(?:suppose|assume) (?:not|otherwise|the contrary|the opposite)\b"
)
_ABSURD = re.compile(r"\b(?:contradict|absurd|impossible)")
_FALSE = re.compile(
    r"[^.|]{0,80}?\b(?:contradict|absurd|impossible|(?:is|be) (?:false|wrong|not true)|(?:does|do"
    r"|need) not hold"
    r"|cannot hold|fails)"
)
_DENYING = re.compile(
    r"\b(?:(?:false|not true|not the case) that|cannot have|is it true|tempting|would(?! like)|hope"
    r"|naive\w*|(?:find|spot) the (?:error|mistake|flaw)|what is wrong)\b"
)
_CHANCY = re.compile(
    r"\bwith (?:\w+ ){0,2}probability(?! (?:1|one)\b(?! ?[-/]| half)| (?:distribution|mass|density))"
    r"|\bw\. ?(?:h\. ?)?p\b|\bwhp\b"
    r"|\b(?:on|under) (?:this|that|the (?:\w+ )?) ?event\b"
)
_SOLVING = re.compile(
    r"\b(?:equating|solving|(?:to|equals?) (?:zero|0)|at (?:the|an?|its) \w+(?:um|i[sz]er|ibri\w+)"
    r"|(?:order|optimality|stationarity|kkt) conditions?|roots? (?:are|is|of)|update)\b"
)
_CHOSEN = re.compile(
    r"\bchoice of\b|\b(?:large|small)(?: enough)?\b|\bsufficiently\b|\bapproximat|\broughly\b|\bw\.h\.p"
)
_REASON = re.compile(r"\b(?:by|since|using) .*")
_ONE_WAY = re.compile(r"\W*(?:holds )?(?:iff|if and only if|only if|is equivalent to)\b")
_ROUGH = re.compile(r"\bapproximat|\broughly\b|choice of")
# A reason, in words, why an equation that is no identity may hold.
_SPECIAL = re.compile(
    r"\b(?:orthogonal|orthonormal|pythagor|binary|boolean|(?:sums?|adds? up) to (?:one|1)|cent(?:er|r)ing"
    r"|modulo|characteristic (?:two|\d)|(?:first|second|leading)[- ]order|ignoring|neglecting|omitting"
    r"|(?:dropping|discarding) (?:the |all )?(?:terms|constants?)|up to (?:an? )?(?:\w+ )?constant"
    r"|fixed point|must satisfy|look for|find all)"
)
_OF_LAWS = re.compile(
    r"indep|i\.?i\.?d|identical|symmetr|uncorrelated|martingale|disjoint|exclusive|unbiased"
)
_QUALIFIED = re.compile(
    r",? ?(?:with (?:\w+ ){0,2}probability(?! (?:1|one)\b(?!/))|in expectation|on average|truncated"
    r"|approximately"
    r"|is (?:false|violated)|fails|does not|for most|in (?:some|most)|at least once|in (?:distribution|law)"
    r"|up to (?:an? )?(?:\w+ )?(?:constant|normal|scal|sign))"
)
_PROBLEM = re.compile(r"subject to|s\.t|solv|constraint|(?:mini|maxi)mi[sz]e")
_PRONOUN = re.compile(r"\b(?:it|they)\b(?! (?:follows|holds|suffices|remains|is (?:\w+ )+(?:that|to)\b))")
_WITHDRAWN = {
    op: re.compile(
        rf"\b(?:drop|remov|relax|without|no longer)\w* [\w ]*{stem}"
        rf"|\b(?:is|are) (?:not {stem}|{opposite})\w*\b(?! on| of)"
    )
    for op, stem, opposite in (
        ("independent", "independen", "dependent"),
        ("convex", "convex", "non-?convex"),
        ("smooth", "smooth", "non-?smooth"),
    )
}
_LIFTED = re.compile(
    r"\b(?:without|(?:drop|remov|relax|lift)\w*|absence of|no longer \w+|not (?:need|use|require|make))"
    r" (?:(?:using|assuming|the|this|that|these) )*(?:assumption|condition|hypothes[ie])"
)
_UNREAD = "it may rest on a condition in words, which is not read"
_GOAL, _OF_ALL = "it is yet to be shown", "what is supposed of one element of its set may be meant of all"
SLIGHT = frozenset({_UNREAD, _GOAL, _OF_ALL})  # these do not account for a wrong constant or sign


def open_argument(words: str, stater: Stater) -> None:
    """One by contradiction, or one that holds with some probability."""
    scopes = stater.scopes
    if _REDUCTIO.search(words) and not re.search(r"\b(?:this|which) (?:\w+ ){1,2}an? contradiction", words):
        scopes.add(stater.fact(None, [], Standing.PASSING, absurd=True), scopes.passage)
    if _CHANCY.search(words) and not any(x.chancy for x in scopes.holding(scopes.passage)):
        scopes.add(
            stater.fact(None, [], Standing.PASSING, chancy=True, lingers=scopes.block.kind is Kind.SECTION),
            scopes.passage,
        )
    if _PRONOUN.match(words.lstrip()):
        for name in stater.introductions.last:
            scopes.amend(name, scopes.block, described=True)
    for op in (op for op, pattern in _WITHDRAWN.items() if pattern.search(words)):
        scopes.suspend([x for x in scopes.view.live if x.claim.op == op], scopes.block)
    if _LIFTED.search(words):
        stated = (x for x in scopes.view.live if x.standing is not Standing.DEFINITION)
        listed = [x for x in stated if any(s.name in ("assumption", "condition") for s in x.view.scopes)]
        scopes.suspend(listed, scopes.block)
        scopes.drop_passing(scopes.passage, keep=lambda x: x.phrase is None)


def note_chance_choices(slots: Sequence[Slot]) -> None:
    """After "with probability 1/2 we set y = 1", y may have another value."""
    is_chancy = False
    for slot in slots:
        is_chancy |= bool(_CHANCY.search(slot.lead))
        if is_chancy and slot.mood in (LET, CHOOSE) and slot.is_relation:
            slot.doubt = slot.doubt or "it holds with some probability only"


def close_argument(words: str, stater: Stater) -> None:
    """What was supposed for a contradiction ends with it, and so does all that was shown from it."""
    scopes = stater.scopes
    opened = [x for x in scopes.view.live if x.absurd]
    if not _ABSURD.search(words) or any(x.sentence == stater.sentence for x in opened):
        return
    supposed = [x for x in scopes.holding(scopes.passage) if x.standing is Standing.PASSING]
    since = min((x.clock for x in opened or supposed[-1:]), default=stater.record.clock + 1)
    for fact in (x for x in supposed if x.clock >= since):
        fact.absurd = True
        scopes.drop([fact])


def suppose_in_words(slot: Slot, stater: Stater, home: Scope, standing: Standing) -> list[Fact]:
    scopes = stater.scopes
    for name in stater.introductions.last if _PRONOUN.search(slot.noun) else ():
        scopes.amend(name, scopes.block, described=True)
    scopes.add(fact := stater.fact(None, [], standing, words=slot.noun), home)
    return [fact]


def mark_outcomes(fact: Fact, slot: Slot, stater: Stater, home: Scope) -> None:
    """Outside a theorem, "if X > 0" speaks of the outcomes at which it is."""
    is_of_some = slot.mood is IF and (
        stater.outline.stating is None or "event" in slot.cue or "condition" in slot.cue
    )

    if fact.phrase and is_of_some and MEANS.isdisjoint(fact.phrase.ops) and fact.phrase.op in terms.RELATIONS:
        for name in fact.fixed:
            stater.scopes.amend(name, home, conditioned=True)


def is_qualified(slot: Slot) -> bool:
    return bool(_QUALIFIED.match(slot.tail))


def is_problem(slot: Slot) -> bool:
    """A constraint, or an equation to solve."""
    return slot.mood is MENTION and bool(_PROBLEM.match(slot.cue))


def is_vague(words: str) -> bool:
    return bool(_CHOSEN.search(words[:60]))


def of_reason(words: str, slots: Sequence[Slot]) -> str:
    is_unread = _CHOSEN.search(words) or _OF_LAWS.search(words)
    return _UNREAD if is_unread or any(x.chain is None or x.mood is SOME for x in slots) else ""


def of_citations(labels: Sequence[str], stater: Stater) -> str:
    """What is cited and has no formula, as a remark in words has none, is a reason that is not read."""
    record = stater.record
    results = (record.named.get(label) for label in labels if not record.labels.get(label))
    return _UNREAD * any(not (result and result.statements) for result in results)


def note_later_conditions(links: Sequence[tuple[list[Clause], Citing]]) -> None:
    """An "if" beside one link may be meant of its whole chain."""
    for place, (clauses, _) in enumerate(links):
        for _, citing in links[:place] if any(x.slots[0].mood is IF for x in clauses) else ():
            citing.doubt = citing.doubt or "it may rest on a condition later in its chain"


def denial(slot: Slot, sentence: Sequence[Slot], phrase: Term | None) -> str:
    """Why it may be no premise of later steps."""
    if slot.mood is GOAL:
        return _GOAL
    after = " ".join([x.tail for x in sentence if x.start >= slot.start][:4])
    if (
        slot.mood is MENTION
        or slot.cue == "consider"
        or _DENYING.search(slot.lead)
        or _FALSE.match(after)
        or _ONE_WAY.match(slot.tail)
    ):
        return "the text may not assert it"
    if phrase and phrase.op == "Eq" and phrase.args[1].op == "+" and shapes.is_name(phrase.args[0]):
        return "it may be an update" * (phrase.args[0] in phrase.args[1].args)
    return ""


def about(formula: Formula, slot: Slot, words: str, stater: Stater) -> Iterator[str]:
    phrase, is_first = formula.phrase or terms.TRUE, formula.previous is None
    if formula.inline and any(stater.scopes.of(x).particular for x in phrase.free & stater.introductions.new):
        yield "it may be what a letter was chosen for"
    for fact in (x for x in stater.scopes.view.live if x.phrase is None):
        is_here = fact.sentence == stater.sentence
        if fact.absurd:
            yield "it is part of a proof by contradiction"
        elif fact.chancy:
            yield "it holds with some probability only" * (is_here and is_first)
        elif fact.about:
            yield _UNREAD * (is_vague(fact.words) and not fact.about.isdisjoint(phrase.free))
        elif (is_here and fact.standing is Standing.PASSING) or (
            _OF_LAWS.search(fact.words) and MEANS & phrase.ops
        ):
            yield _UNREAD
    if MEANS & phrase.ops and any(map(_OF_LAWS.search, [slot.tail[:60], *_REASON.findall(slot.lead)])):
        yield _UNREAD
    if phrase.op == "Eq" and _SPECIAL.search(words):
        yield "the text may give a reason why it holds here"
    if phrase.op == "Eq" and len(phrase.free) == 1 and re.search(r"\bthe [\w ]+ satisf\w+$", slot.lead):
        yield "it may be an equation to solve"
    if re.match(r"\W*which (?:fails|is (?!true|valid)\w+ed) (?:for|if|when)", slot.tail):
        yield "the text may say where it fails"
    if is_first and _SOLVING.search(slot.lead):
        yield "it may be an equation to solve"
    if is_vague(slot.tail) or _ROUGH.search(slot.lead) or re.match(r"\W*for some", slot.tail):
        yield "it may be meant roughly, or for some values only"
    if MEANS & phrase.ops and _OF_LAWS.search(slot.tail[:40] + "".join(re.findall(r"\bby .*", slot.lead))):
        yield _UNREAD  # "by independence"
    for binder in (binder_of(x) for x in terms.subterms(phrase) if x.op in BINDERS):
        said = {x.phrase for letter in binder.letters for x in stater.scopes.facts_on(letter.name)}
        if binder.condition.op == r"\in" and said - {terms.TRUE} > {binder.condition}:
            yield _OF_ALL
    if slot.mood is SINCE and shapes.is_plain(phrase):
        yield "it may be a condition of the step"
