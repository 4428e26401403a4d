"""What the text says of chance: which letters are random or events, their independence and their laws."""

import re
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise, takewhile

from boundkit.kernel.language import terms
from boundkit.kernel.language.probability import LAWS
from boundkit.kernel.language.terms import Term
from boundkit.notation.latex.conventions import Notation
from boundkit.notation.latex.meaning import RELATIONS, read_expression
from boundkit.notation.latex.statements import split_statements, without_layout
from boundkit.notation.latex.tokens import LatexError, Token, with_insides
from boundkit.paper.cues import Cue, Place
from boundkit.paper.definitions import is_definition
from boundkit.paper.inline import Contents, contents_of
from boundkit.paper.prose import Fact
from boundkit.paper.remarks import membership
from boundkit.paper.source import Math

_ADJECTIVE = (
    r"(?:an?|any|two|three|and|arbitrary|real(?:-valued)?|mutually|independent|i\.?i\.?d\.?"
    r"|bounded|(?:square[- ])?integrable)(?![\w-])"
)
_NOUN = r"(?:random variables?|r\.v\.s?|events?)"
_IN_A_RANGE = r"(?: taking values| with values)? in$"
# Descriptions of which every word is read.
_BEFORE = re.compile(rf"(?<![\w-])(?:(?:{_ADJECTIVE},? )*{_NOUN}|(?:{_ADJECTIVE},? ?)+)$")
_AFTER = re.compile(rf"(?:be|is|are)(?:,? {_ADJECTIVE})*(?: {_NOUN})?(?P<range>{_IN_A_RANGE})?")
_PLAINLY_RANDOM = re.compile(r"random|r\.v\.|independent|i\.?i\.?d|integrable")
_DRAWN = re.compile(
    r"(?<!non-)\b(?:random|r\.v\.|stopping time|drawn?|sampled|distributed|noise|gaussian|normal|uniformly)"
)
_TIED = re.compile(r"\b(?:depend|correlated|coupl|(?:re)?draw\b|resampl)")
_REVOKED = re.compile(r"\b(?:drop|remov|relax|without|no longer|not)\w* [\w ]*independen")
_PRONOUN = re.compile(r"\W*(?:it|they) (?!follows|holds|suffices|remains|[^.]*\b(?:that|to (?:see|show))\b)")
_PREDICATE = re.compile(r"(?:be|is|are|denotes?|, an?)\b")
_THE_EVENT = re.compile(r"(?:be|is|denotes?) the (?:\w+ )?event\b")
_FIXED = re.compile(
    r"(?:be|is|are) (?:(?:an?|any|some|positive|non-?negative|real|arbitrary) )*"
    r"(?:constants?|deterministic|non-?random|fixed)(?:$|[,;:]| (?:and|with|such|then|numbers?|reals?)\b)"
)
_CONSTANT = re.compile(r"(?:^|\b(?:an?|the|some|any|for|real|positive|universal|absolute|fixed) )constants?$")
_NOT_FULLY = re.compile(r"\b(?:\w*wise|condition\w*|given|not|except|nearly|almost|linearly|of|from)\b")
_DATA = r"(?:samples|examples|points|copies|draws|trials|observations)"
# What may follow a law or a condition and leave it whole: not "in pairs", "on average" or ", once ...".
_CLAUSE_END = re.compile(
    rf"(?:(?:[\w-]+ ){{0,3}}(?:{_NOUN}|{_DATA}|gaussian|normal)|count(?:s|ing)? [\w ]+)?"
    r"(?: ?(?:almost surely|surely|always|holds|a\.s\.?))?"
    r"(?:, (?!(?:once|when|if|unless|under|or|but|in|on|at|up|with|\w+ed|\w+ly)\b)|[ ,;:)]*"
    r"(?:$|\\|(?:then|we|it|one|so|and|by|such|satisfying|where|taking|for)\b"
    r"|with\b(?! (?:\w+ )?(?:prob|respect))))"
)
_SIZE = re.compile(rf"(?:\S+ )?{_DATA}\b(?!.*\b(?:until|random))")  # $n$ training examples
_TALLY = re.compile(rf"number of (?!(?:\w+ )?(?:{_DATA}|rounds|steps|arms|terms)(?:$|[,;]| and\b))")
_OF_ONE_OUTCOME = re.compile(
    r"event|probab|chance|w\.?h\.?p|condition(?:ed|al|ing)|given|outcome|happen|occur"
    r"|\w(?<!variable)(?<!variables) whe(?:re|n) *$"
)
_OF_LAWS = re.compile(
    r"indep|i\.?i\.?d|identical|symmetr|cent[er]+d|mean|bias|martingale|gaussian|normal|uniform|bernoulli"
    r"|rademacher|poisson|binomial|distribut|correlat|variance|moment|disjoint|exclusive|partition|measurable"
    r"|impl[yi]|contain|cop[yi]|value|support|surely|probabilit|negative|positive|assumption|hypothes"
)
_IDLE = re.compile(
    r"\\\w+(?:\{\w+\*?\})?|\w+'s|\b(?:then|we|have|get|obtain|for|all|any|every|each|let|be|and|with|so|hence"
    r"|thus|therefore|now|gives|yields|it follows|that|holds|by|the|an?|inequality|jensen|markov|chebyshev"
    r"|cauchy|schwarz|linearity|of expectation|expanding|union bound|integers?|real|numbers?|where|suppose"
    r"|assume|if|such)\b"
)
_LINKING = re.compile(r"\b(?:since|as|because|(?:at|in|on) (?:time|round|step)|\w+i[sz]ing over)\b")
_LAW_NAMES = {
    "Normal": "N|Ncal|Normal",
    "Bernoulli": "Ber|Bern|Bernoulli",
    "Poisson": "Pois?|Poisson",
    "Binomial": "Bin|Binom|Binomial",
}


class Randomness:
    """What has been said so far. A letter that is brought in anew is no longer what it was."""

    def __init__(self) -> None:
        self.random, self.events, self.fixed = set[str](), set[str](), set[str]()
        self.laws: list[Fact] = []
        self.understood: dict[str, Place] = {}  # the letters that were brought in there with no word unread
        self.unsure = set[str]()  # words that are not read may make these depend on chance
        self.of_one_outcome = set[Place]()  # sentences such as "on this event, $X > 0$"
        self.conditioned = set[Place]()  # sentences in which a mean may be taken under another law
        self.last_unread: Place | None = None  # of the last words or formula that may say more of a law
        self._spoken_of = set[str]()  # words that are not idle have followed since they were brought in
        self._limited = set[str]()  # by the last formula, which may be a hypothesis of those after it
        self._list = Contents()  # as in "$U$ and $V$"
        self._first: Cue | None = None  # of that list, while more may join it
        self._awaits_range: Cue | None = None  # as after "with values in"
        self._conditional: Place | None = None  # a sentence such as "given $Z$, let ..."

    def hear(self, math: Math, cue: Cue, blank: Fact, notation: Notation) -> None:
        """Takes in a formula with the words round it. `blank` is a fact of its sentence that says nothing."""
        rest = re.split(r"(?<!\.[a-z])\.(?!\w)", cue.following)[0]
        bare = cue.has_relation and not any(token.inside for token in math.tokens)
        qualified = bare and not (_PREDICATE.match(rest) or _CLAUSE_END.match(rest))
        if qualified or _OF_ONE_OUTCOME.search(cue.lead) or _OF_ONE_OUTCOME.search(rest):
            self.of_one_outcome.add(cue.place)
        if re.search(r"condition(?:ed|al|ally) on\b|\bunder *$", cue.lead):
            self.conditioned.add(cue.place)
        if cue.place in self.conditioned or re.search("condition|given", f"{cue.lead} {rest}"):
            self._conditional = cue.place
        if _REVOKED.search(math.before.lower()):
            self.laws = [law for law in self.laws if all(x.op != "Independent" for x in law.conditions)]
        words = _BEFORE.sub("", math.before.lower())
        if self._list.subjects and (described := _AFTER.match(words)):
            words = words[described.end() :]
        tokens = list(with_insides(math.tokens))
        awaited, self._awaits_range = self._awaits_range, None
        laws: list[Term] = []
        if math.displayed or math.aside:
            self._list, self._first, words = Contents(), None, f"{words} {rest}"
        self._spoken_of.update(self._limited if _is_idle(words) else self.understood)
        if not (math.displayed or math.aside):
            with suppress(LatexError):
                laws = self._range(math, notation) if awaited else self._bring_in(math, cue, rest, notation)
        self.unsure.update(*(found for x in tokens if len(found := _letters(x.inside)) == 1))  # E[a^2]
        is_read = laws or (not math.displayed and contents_of(math, notation).conditions)
        self._limited = set() if is_read else self._bounded_in(math)
        said = awaited or cue
        if laws and _brings_in(said) and not (said.contrary or said.vague or self._conditional == cue.place):
            self.laws.append(replace(blank, conditions=tuple(laws), place=cue.place, reach=said.reach))
            tokens = [token for token in tokens if token.text != r"\sim" or laws[-1].op == "Independent"]
        elif laws or awaited:
            self.last_unread = cue.place
        if _OF_LAWS.search(words) or any(map(_is_unread, tokens)):
            self.last_unread = cue.place

    def _bounded_in(self, math: Math) -> set[str]:
        r"""The letters of a relation such as $A \cap B = \emptyset$, with none of them on one side."""
        related = [statement for statement in split_statements(math.tokens) if statement.relations]
        sides = [[_letters(side) & self.understood.keys() for side in x.sides] for x in related]
        return set[str]().union(*(side for found in sides if not all(found) for side in found))

    def _note_words(self, letters: set[str], first: Cue, cue: Cue, rest: str) -> None:
        """A letter can be taken for fixed only while every word about it is read."""
        pronoun = _PRONOUN.match(cue.following[len(rest) :])
        hedged = _PREDICATE.match(rest) and (_TALLY.search(rest) or re.search("given|condition", rest))
        if first.role and not (hedged or cue.has_unread_words or pronoun):
            self.unsure -= letters if first.role == "let" or first.anew else set()
        elif pronoun or not (_SIZE.match(rest) or _is_idle(_LINKING.sub("", f"{cue.lead} {rest}"))):
            self.unsure |= letters
            self.fixed -= letters

    def _bring_in(self, math: Math, cue: Cue, rest: str, notation: Notation) -> list[Term]:
        said, signs = contents_of(math, notation), [x.text for x in math.tokens if x.kind == "RELATION"]
        first = self._first if cue.listed and self._first else cue
        if first is cue:
            self._list = Contents()
        self._first = None if signs else first
        self._list.subjects += said.subjects
        self._list.lists += said.lists
        letters = {x.name for x in self._list.subjects} | _tuple_in(math)
        self._note_words(letters, first, cue, rest)
        described = _brings_in(first) and first.role != "since" and (first.epithets or _PREDICATE.match(rest))
        anew = first.role == "let" or first.frees or r"\sim" in signs
        tied = _TIED.search(f"{cue.lead} {rest}") or any(map(is_definition, said.conditions))
        if anew or described or tied:
            self.forget(letters & (self.random | self.events) if signs else letters, but=cue.place)
        before, after = _BEFORE.search(first.lead), _AFTER.match(cue.following)
        plainly = " ".join(found[0] for found in (before, after) if found)
        loosely = " ".join([*first.lead.split()[-3:], rest * bool(_PREDICATE.match(rest))])
        is_event = not signs and bool(re.search(r"\bevents?\b", plainly) or _THE_EVENT.match(rest))
        is_random = _PLAINLY_RANDOM.search(plainly) or ("bounded" in plainly and "".join(letters).isupper())
        if is_event:
            self.events |= letters
        elif is_random or _DRAWN.search(loosely) or r"\sim" in signs:
            self.random |= letters
        elif _CONSTANT.search(first.lead) or (_FIXED.match(rest) and not _NOT_FULLY.search(rest)):
            self.fixed |= letters
        whole = _CLAUSE_END.match(rest[after.end() :].strip() if after else rest)
        named = self._law(math, notation) if whole else []
        unread = replace(
            cue,
            epithets=_BEFORE.sub("", cue.epithets),
            following=f"be {cue.following[after.end() :]}" if after else cue.following,
        ).has_unread_words
        if _brings_in(cue) and not unread and (named or is_random or is_event):
            self.understood |= dict.fromkeys(letters, cue.place)
            self._spoken_of -= letters
        self._awaits_range = cue if after and after["range"] else None
        if not re.search(r"independent|i\.?i\.?d", plainly):
            return named
        adverb = before and re.search(r"(?:ly|-) *$", first.lead[: before.start()])
        partly = adverb or not whole or _NOT_FULLY.search(f"{first.lead[-40:]} {rest}")
        independence = [] if partly else self._independence()
        # No claim can say that two laws are the same.
        if not independence or re.search(r"i\.?i\.?d", plainly):
            self.last_unread = cue.place
        return independence + named

    def _independence(self) -> list[Term]:
        subjects = self._list.subjects
        if family := self._family():
            return [Term("Independent", Term("Entries", *family))]
        distinct = not self._list.lists and len({x.name for x in subjects}) > 1
        numbered = not self._list.lists and all(x.args and not x.free - {x.name} for x in subjects)
        return [Term("Independent", *subjects)] * (subjects[1:] != [] and (distinct or numbered))

    def _range(self, math: Math, notation: Notation) -> list[Term]:
        subjects = self._list.subjects
        member = membership(subjects[-1:], math.tokens, notation)
        self._spoken_of.update(x.name for x in subjects if member.integers)
        return self._for_each(member.conditions, subjects)

    def _law(self, math: Math, notation: Notation) -> list[Term]:
        r"""That of $X \sim N(0, 1)$."""
        related = [statement for statement in split_statements(math.tokens) if statement.relations]
        if [sign.text for statement in related for sign in statement.relations] != [r"\sim"]:
            return []
        law = without_layout(related[0].sides[1])
        if len(law) < 4 or (law[1].text, law[-1].text) != ("(", ")"):
            return []
        op = next((op for op, names in _LAW_NAMES.items() if re.fullmatch(names, law[0].text)), "")
        given = [read_expression(part.sides[0], notation) for part in split_statements(law[2:-1])]
        if not op or len(given) != len(LAWS[op].takes):
            return []
        if (
            op == "Normal" and given[1] is not terms.ONE
        ):  # only of a square is it sure that it is the variance
            if given[1].op != "**" or given[1].args[1] is not terms.number(2):
                return []
            given[1] = Term("Abs", given[1].args[0])
        subjects = contents_of(math, notation).subjects
        return self._for_each([Term("Distributed", x, Term(op, *given)) for x in subjects[-1:]], subjects)

    def _family(self) -> tuple[Term, Term, Term, Term] | None:
        """X[i], i, 1 and n, if the list is X_1, ..., X_n."""
        match self._list.lists:
            case [(first, last)] if first.op == "entry" and {x.name for x in self._list.subjects} == {
                first.name
            }:
                if len(first.args) == len(last.args) == 1:
                    index = terms.fresh_variable("i", first.free | last.free)
                    return Term("entry", index, name=first.name), index, first.args[0], last.args[0]
        return None

    def _for_each(self, of_the_last: list[Term], subjects: list[Term]) -> list[Term]:
        def said_of(subject: Term) -> list[Term]:
            return [
                terms.rebuild(x, lambda arg: subject if arg is subjects[-1] else arg) for x in of_the_last
            ]

        if family := self._family():
            return [Term("ForAll", statement, *family[1:]) for statement in said_of(family[0])]
        return [statement for subject in subjects for statement in said_of(subject)]

    def forget(self, names: Collection[str], but: Place | None = None) -> None:
        """All that was said of the names, except in one sentence. What was once random may still be."""
        self.laws = [fact for fact in self.laws if fact.subjects.isdisjoint(names) or fact.place == but]
        gone = {name for name in names if self.understood.get(name) != but or but is None}
        self.understood = {name: place for name, place in self.understood.items() if name not in gone}
        self.events -= gone
        self.fixed -= gone

    def is_free(self, letter: str) -> bool:
        """Whether nothing unread may limit its law, in this section or since it was brought in."""
        since = self.understood[letter].section if letter in self.understood else 0
        return letter not in self._spoken_of and (not self.last_unread or self.last_unread.section < since)


def _is_idle(words: str) -> bool:
    return not re.search("[a-z]", _IDLE.sub("", words))


def _letters(tokens: Iterable[Token]) -> set[str]:
    return {token.text for token in with_insides(tokens) if token.kind in ("letter", "NAME")}


def _tuple_in(math: Math) -> set[str]:
    r"""The letters of $(s, a)$ or of $(s, a) \sim \pi$."""
    tokens = list(takewhile(lambda token: token.kind != "RELATION", math.tokens))
    members = _letters(token for sign, token in pairwise(tokens) if sign.text in ("(", ","))
    return members if len(members) > 1 and tokens[0].text == "(" else set()


def _brings_in(cue: Cue) -> bool:
    """Whether it follows "let" or the like, or words such as "for independent"."""
    return bool(cue.role or cue.epithets)


def _is_unread(token: Token) -> bool:
    if token.kind in ("prose", "word"):
        return bool(_OF_LAWS.search(token.text.lower()))
    if token.kind == "RELATION":
        return token.text not in (*RELATIONS, r"\in")
    return token.text.startswith(("expectations", "probabilities", r"\perp", r"\indep", r"\emptyset"))
