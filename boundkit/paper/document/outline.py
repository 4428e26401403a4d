"""Opens and closes the scopes of sections, results, proofs, cases and lists."""

import re

from boundkit.kernel.language.terms import TRUE, Term
from boundkit.notation.meaning import habits
from boundkit.paper.document.premises import Record
from boundkit.paper.document.scopes import Fact, Kind, Letter, Result, Scope, Scopes, Standing, View
from boundkit.paper.document.sentences import Mood, Sentence
from boundkit.paper.tex.environments import RESULTS
from boundkit.paper.tex.pieces import Mark, Marking

_LEVELS = ("part", "chapter", "section", "subsection", "subsubsection")
_KINDS = {
    **dict.fromkeys(RESULTS, Kind.RESULT),
    **dict.fromkeys(("definition", "notation"), Kind.DEFINITION),
    **dict.fromkeys(("itemize", "enumerate", "description", "assumption", "condition"), Kind.LIST),
    "proof": Kind.PROOF,
}
_SUPPOSING = re.compile(
    r"(?:\b(?:suppose|assume|if)\b|^let\b.*\b(?:such that|satisf))(?!.*\b(?:then|have)\b)"
)
_DEFINING = re.compile(r"\b(?:if|such that|satisf\w+)\b")
_LEADS_ON = re.compile(r"(?::|\bfollowing\b.*|\bthat|\bif)$")
_CASE = re.compile(r"\W*(?:(?:sub)?case \(?(?:\d|[ivx]+\b|[a-c]\b|§))")
_GOES_ON = re.compile(
    r"\W*(?:then|thus|hence|so|therefore|consequently|in (?:this|that) case|this|it follows"
    r"|moreover|furthermore|since|using|by)\b"
)
_JUSTIFIES = re.compile(r"\W*(?:indeed|to (?:see|prove|show|verify) (?:this|why)|(?:this|that) is because)\b")
_TAKES_UP = re.compile(r"\b(?:now|first|next|ready|turn|proceed)\b|^to prove")
_BRANCHING = re.compile(r"\b(?:if|else|otherwise|with probability|option|either)\b")
_INDUCTION = re.compile(r"\binduction\b|\binductive(?:ly| (?:hypo|assum|step|case))")
_ONE_CASE = re.compile(
    r"\b(?:first (?:let|take)|(?:suppose|assume|let|take) first|(?:base|special) case"
    r"|for (?:example|instance))\b"
)
_AFTER_CASES = re.compile(
    r"\b(?:both|either|all|two|three|each|any) (?:of (?:the|these) )?cases?\b|in summary"
)
_INTO_CASES = re.compile(r"\b(?:following|consider|distinguish|into|there are|we have) (?:two|three) cases\b")
_NEXT_CASE = re.compile(r"\W*(?:(?:now|next),? (?:suppose|assume)|(?:suppose|assume) (?:now|next))\b")
_OTHER_CASE = re.compile(
    r"\b(?:other|remaining) values\b|"
    r"\b(?:otherwise(?! stated| spec| noted)|conversely|in general|induct\w+ (?:step|case)|(?:other"
    r"|second|general|remaining) "
    r"(?:case|direction)|no longer|(?:drop|remove|relax|lift)\w* (?:this|the|that) (?:\w+ )?(?:assumption"
    r"|condition|restriction)|(?:suppose|assume) (?:only|instead|merely)|the converse|returning to"
    r"|if (?:not(?=,)|(?:this|that) (?:fails|does not hold|is not the case))|(?:both|either|all) cases?"
    r"|in any (?:case|event)|for (?:the )?(?:remaining|other|second) (?:values|claim|part|statement))\b"
)


class Outline:
    def __init__(self, scopes: Scopes, record: Record) -> None:
        self.scopes, self.record = scopes, record
        self.section = 0
        self._begun: list[Scope] = []  # the environments that are open
        self._supposing: set[Scope] = set()  # those whose sentences are hypotheses
        self._labelled: Scope | None = None  # what a label here would name
        self._justified: frozenset[Term] = frozenset()  # by the rest of this paragraph
        self._taken_up: frozenset[Term] = frozenset()  # what "we now prove" refers to
        self._trials: set[int] = set()  # the sentences that take one case or one example
        self._announces = False  # the last sentence announces a list of hypotheses
        scopes.push(Scope(Kind.SECTION, "section"))

    @property
    def opening(self) -> Mood:
        """The mood in which a sentence starts here."""
        return Mood.SUPPOSE if self._begun and self._begun[-1] in self._supposing else Mood.PLAIN

    @property
    def stating(self) -> Result | None:
        block = self.scopes.block
        return block.results[0] if block.kind is Kind.RESULT else None

    @property
    def supposing(self) -> Scope:
        """The scope in which a "suppose" lasts."""
        return self.scopes.block if self.opening is Mood.SUPPOSE else self.scopes.passage

    @property
    def steps_home(self) -> Scope:
        """The subsections of a section share their steps."""
        block = self.scopes.block
        return self.section_home if block.kind is Kind.SECTION else block

    @property
    def section_home(self) -> Scope:
        sections = [x for x in reversed(self.scopes.open) if x.kind is Kind.SECTION]
        return next((x for x in sections if x.name in _LEVELS[:3]), sections[0])

    @property
    def aims(self) -> frozenset[Term]:
        """The formulas that the running text is proving, and so may not use."""
        return self._justified | self._taken_up

    def note_aims(self, sentence: Sentence, number: int) -> None:
        words, block = sentence.words, self.scopes.block
        if _JUSTIFIES.match(words):
            self._justified |= {x.claim for x in self.steps_home.steps if x.sentence == number - 1}
        for result in block.results if block.kind is Kind.PROOF else ():
            result.leans_on.update(sentence.references)
        aims = sentence.aims if _TAKES_UP.search(words) else []
        self._justified |= {x.claim for label in aims for x in self.record.labels.get(label, ())}
        if block.kind is Kind.SECTION and aims:
            results = filter(None, map(self.record.named.get, aims))
            self._taken_up = frozenset(x.claim for result in results for x in result.statements)
        if _ONE_CASE.search(words) and block.kind is not Kind.RESULT:
            self._trials.add(number)
        block.assigns &= not _BRANCHING.search(words)
        block.inductive |= bool(_INDUCTION.search(words))

    def _end_case(self) -> None:
        """With it goes what was said of one letter in taking it up."""
        scopes = self.scopes
        scopes.drop_passing(scopes.passage, keep=lambda fact: fact.absurd)
        scopes.drop(
            fact
            for fact in scopes.holding(scopes.passage)
            if fact.phrase and len(fact.phrase.free) == 1 and fact.sentence in self._trials
        )

    def mark(self, mark: Mark) -> None:
        if mark.kind in (Marking.PARAGRAPH, Marking.SECTION, Marking.END):
            self._justified = frozenset()
        if mark.kind is Marking.SECTION and mark.name in _LEVELS:
            self._section(mark)
        elif mark.kind is Marking.BEGIN:
            self._begin(mark)
        elif mark.kind is Marking.END and self._begun:
            self._close(self._begun[-1], mark.start)
        elif mark.kind is Marking.ITEM and self._begun and self._begun[-1].kind is Kind.LIST:
            self._close_inside(self._begun[-1], mark.start)
            self.scopes.push(Scope(Kind.ITEM))
        elif mark.kind is Marking.LABEL and self._labelled:
            if self._labelled.results:
                self.record.named[mark.name] = self._labelled.results[0]
        elif mark.kind in (Marking.PARAGRAPH, Marking.SECTION) and self.scopes.block.kind is Kind.SECTION:
            self.scopes.drop_passing(self.scopes.passage, keep=lambda x: not x.lingers and mark.name == "")

    def turn_to(self, words: str, start: int) -> bool:
        """Takes in a sentence that may start or end a case. Tells whether it starts one."""
        scopes = self.scopes
        is_case = bool(_CASE.match(words))
        is_after = _AFTER_CASES.search(_INTO_CASES.sub("", words))
        if scopes.passage.kind is Kind.CASE and (is_case or is_after):
            self._close(scopes.passage, start)
        elif (_OTHER_CASE.search(words) and scopes.block.kind is not Kind.RESULT) or (
            _NEXT_CASE.match(words)
            and any(x.sentence in self._trials for x in scopes.holding(scopes.passage))
        ):
            self._end_case()
        if not _GOES_ON.match(words):
            scopes.drop_passing(scopes.passage, keep=lambda fact: fact.certain or not fact.lingers)
        if is_case:
            scopes.push(Scope(Kind.CASE))
        return is_case or (scopes.passage.kind is Kind.ITEM and not scopes.passage.facts)

    def end_sentence(self, words: str, *, has_claim: bool) -> None:
        """Notes whether a list after it would be one of conditions, as after "Suppose that:"."""
        if (result := self.stating) and re.search(r"\bare equivalent\b", words):
            result.denial = "it is only said to be equivalent to others"
        cues = _DEFINING if self.scopes.block.kind is Kind.DEFINITION else _SUPPOSING
        self._announces = not has_claim and bool(_LEADS_ON.search(words[-60:]) and cues.search(words))

    def _section(self, mark: Mark) -> None:
        scopes, level = self.scopes, _LEVELS.index(mark.name)
        for scope in scopes.open[1:]:
            is_title = scope.kind is Kind.SECTION and self.section > 0 and scope.name in _LEVELS[:level]
            if not is_title and scope in scopes.open:
                self._close(scope, mark.start)
        scopes.drop_passing(scopes.open[-1])
        self.section += 1
        self._taken_up = frozenset()
        lasting = [x for x in scopes.holding(scopes.open[0]) if x.standing is Standing.DEFINITION and x.name]
        if level <= 1:
            scopes.drop(x for x in lasting if not _is_notation(x))
            scopes.forget(
                name
                for name, letter in scopes.letters.items()
                if not letter.meaning and not scopes.facts_on(name)
            )
        scopes.forget(
            name
            for name in habits.CONSTANTS
            if name in scopes.letters and not any(x.of_user for x in scopes.facts_on(name))
        )
        for fact in filter(
            scopes.view.live.__contains__, lasting
        ):  # the text may have given the letter another meaning without a word
            scopes.amend(fact.name, scopes.open[0], described=True)
        scopes.push(Scope(Kind.SECTION, mark.name))
        self._labelled = None
        if re.search(r"\bproofs? of\b", mark.title.lower()) and mark.references:
            self._prove(mark)

    def _begin(self, mark: Mark) -> None:
        scopes, kind = self.scopes, _KINDS.get(mark.name, Kind.ASIDE)
        if kind is Kind.PROOF:
            self._begun.append(self._prove(mark))
            return
        scope = Scope(kind, mark.name, assigns=mark.name in ("algorithm", "figure"))
        if kind is Kind.RESULT:
            if scopes.block.kind is Kind.SECTION:
                scopes.drop_passing(scopes.passage)
            scope.results = (Result(mark.name, mark.title, mark.start, mark.references),)
            self.record.results += scope.results
            scope.results[0].denial = "it is a conjecture" * (mark.name == "conjecture")
            self._labelled = scope
        elif kind is not Kind.LIST and mark.name != "footnote":
            self._labelled = None
        if kind is Kind.LIST and (
            mark.name in ("assumption", "condition") or self._announces or self.opening is Mood.SUPPOSE
        ):
            self._supposing.add(scope)
        self._begun.append(scopes.push(scope))

    def _prove(self, mark: Mark) -> Scope:
        """A proof has the letters and the hypotheses of its statement, however far from it it stands."""
        record, outer = self.record, self.scopes.inside(Kind.PROOF)
        named = list(dict.fromkeys(record.named[x] for x in mark.references if x in record.named))
        is_far = bool(re.search(r"\bof\b", mark.title.lower()))
        stated = [x for x in record.results if x.end and not (outer and x in outer.results)]
        unproved = [x for x in stated if not x.proofs and not x.borrowed]
        results = named or (unproved if is_far and unproved else stated)[-1:]
        is_sure = bool(named) or not (is_far or (results and results[0].proofs))
        restated = [record.named[x] for result in results for x in result.references if x in record.named]
        # Where it is not sure what is being proved, no theorem that still waits for its proof may be used.
        waiting = [] if is_sure else [x for x in unproved if x.name in f"theorem {mark.title.lower()}"]
        scope = self.scopes.push(Scope(Kind.PROOF, "proof", (*results, *restated, *waiting)))
        self._labelled = None
        if len(results) == 1 and (named or not is_far) and results[0].end:
            self._take_over(results[0], results[0].end, scope)
        return scope

    def _take_over(self, result: Result, end: View, proof: Scope) -> None:
        scopes = self.scopes
        result.proofs.append(proof)
        for name, letter in end.letters.items():
            if letter != scopes.of(name) and (letter.meaning or not scopes.of(name).meaning):
                scopes.bind(name, letter, proof)
        proof.given = _hypotheses(result, end)
        for fact in sorted(proof.given, key=lambda x: x.clock):
            scopes.add(fact, proof)
        # Nothing is shown for all values of a letter whose range differs between the conclusions.
        lost = (fact for view, _ in result.conclusions for fact in view.live - proof.given)
        for name in sorted({name for fact in lost for name in fact.universal}):
            if not scopes.facts_on(name):
                scopes.bind(name, Letter(), proof)

    def _close_inside(self, scope: Scope, position: int) -> None:
        while self.scopes.open[-1] is not scope:
            self._pop(position)

    def _close(self, scope: Scope, position: int) -> None:
        if scope in self.scopes.open:
            self._close_inside(scope, position)
            self._pop(position)

    def _pop(self, position: int) -> None:
        scope = self.scopes.open[-1]
        if scope.kind is Kind.RESULT:
            scope.results[0].end = self.scopes.view
            self._labelled = None
        for result in scope.results if scope.kind is Kind.PROOF else ():
            result.proved_at = position if scope in result.proofs else result.proved_at
        if scope in self._begun:
            self._begun.remove(scope)
        self.scopes.pop()
        if scope.name == "footnote":  # what it shows is there for the text round it
            home = self.scopes.inside(Kind.PROOF) or self.section_home
            home.steps += scope.steps


def _is_notation(definition: Fact) -> bool:
    """Whether it is meant for a whole book. A plain small letter is soon used for something else."""
    name, subject = definition.name, definition.named or TRUE
    if definition.is_formal:
        return bool(subject.args) or "{" in name
    is_general = bool(definition.general) and subject.free - {name} <= definition.general
    is_operator = habits.is_capital(name) and is_general and name not in ("F", "G", "W", "X", "Y", "Z")
    return definition.explicit and (is_operator or not habits.is_one_letter(name))


def _hypotheses(result: Result, end: View) -> set[Fact]:
    """Those of all its conclusions, and the ranges of letters that only some of them have."""
    conclusions = result.conclusions or [(end, frozenset())]
    found = set[Fact]().union(*(view.live for view, _ in conclusions)) - result.unsupposed
    for view, letters in conclusions:
        stated = {x.premise._replace(sources=()) for x in view.live if x.phrase}
        found = {
            fact
            for fact in found
            if fact in view.live
            or (fact.phrase and fact.premise._replace(sources=()) in stated)
            or (fact.about and letters and fact.about.isdisjoint(letters))
        }
    return found
