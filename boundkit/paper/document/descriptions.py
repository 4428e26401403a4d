"""What words and memberships say of a letter: its sort, its range, its law and its properties."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Any

from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import ONE, TRUE, ZERO, Term
from boundkit.notation.meaning.habits import is_identity, lebesgue_exponent
from boundkit.notation.meaning.ranges import integer_run
from boundkit.notation.meaning.sorts import (
    EVENT,
    FUNCTION,
    IDENTITY,
    MATRIX,
    NUMBER,
    OTHER,
    SET,
    VECTOR,
    values_of,
)
from boundkit.notation.meaning.symbols import Context, Sort
from boundkit.notation.phrases import INTERVALS, Binder, binder_of, font_of, head_of, letter_of
from boundkit.paper.document import shapes
from boundkit.paper.document.moods import FOR
from boundkit.paper.document.qualifiers import SLOT, has_ends, is_of_subject, is_qualified, is_restricted
from boundkit.paper.document.sentences import Slot

type Saying = Callable[[Term, Sequence[Term]], Term]  # of a subject and the formulas among the words

_PLURAL = "(?:e?s)?"
_RANDOM = {"random": True}
_WHOLE = {"sort": NUMBER, "integer": True}
# By the last noun before any preposition.
_NOUNS: dict[str, dict[str, Any]] = {
    "matri(?:x|ces)|operator|hessian|jacobian|(?:semi-?)?definite|psd|hermitian"
    "|(?:orthogonal|linear) (?:projection|transformation)|§×": {"sort": MATRIX},
    r"complex(?:-valued)?(?: number| scalar| root| variable| eigenvalue| zero| coefficient)?"
    r"|imaginary(?: \w+)?|quaternion|permutation"
    "|string|(?:group|ring) element|ordinal|residue": {"sort": OTHER},
    "(?:vector|hilbert|euclidean|banach|normed|product) space|subspace": {"sort": SET, "gives": VECTOR},
    "group|ring|algebra": {"sort": SET, "gives": OTHER},
    "(?:eigen)?vector": {"sort": VECTOR},
    "(?:sub)?set|class|family|alphabet": {"sort": SET},
    "event": {"sort": EVENT},
    "function|map|mapping|curve": {"sort": FUNCTION},
    "integer|natural number": _WHOLE,
    "real(?: number)?": {"sort": NUMBER, "integer": False},
    "scalar|number": {"sort": NUMBER},
    "constant": {"random": False},
}
_ADJECTIVES: dict[str, dict[str, Any]] = {
    r"(?<!non-)random(?: variables?)?|r\.v\.?s?|(?:square[- ])?integrable|stopping time": _RANDOM,
    r"deterministic|non-?random|fixed": {"random": False},
    r"iterates?": {"iterate": True},
    r"(?:min|max|cross|r\S*nyi|tsallis|collision)(?=[- ]entropy)|transition|proposal": {"unusual": True},
}
_COUNT = re.compile(
    r"\b(?:(?:sample|batch|alphabet|domain) size|dimension|horizon"
    r"|(?:number|size) of (?:the )?(?:\w+ )?(?:samples?|examples|points|rounds|steps|arms|terms|classes"
    r"|iterations|trials|layers|experts|observations))\b(?! until| before| that| wh| on| in wh)"
)
_FUNCTIONAL = re.compile(r"\b(?:densit(?:y|ies)|pdfs?|functions?|random variables?)\b")
_OF_A_WHOLE = re.compile(r"\b(?:dimension|size|length|constant|set|class|space)\b")
_DRAWN = re.compile(r"\b(?:drawn?|sampled?|distributed|noise|gaussian|normal|uniformly|bernoulli|poisson)\b")
_OF_MATRICES = re.compile(
    r"\b(?:symmetric|invertible|non-?singular|orthogonal|unitary|diagonal(?:i[sz]able)?|triangular|stochastic"
    r"|(?:markov|transition) kernels?)\W*$"
)
_NOT_FULLY = re.compile(
    r"\b(?:\w*wise|pairs|condition\w*|given|except|high probability|nearly"
    r"|almost(?! sure)|linearly|asymptotically|approx\w+"
    r"|truncated|once|(?:not|never|no)\b|non-(?!negative|positive|zero|empty|random|decreasing|increasing)"
    r"|or\b(?! more)|possibly|may\b|locally|coordinate|in (?:its|each|the (?:first|second))|respect"
    r"|quasi|log-)"
)
_OF_IDENTITY = re.compile(r"\b(?:identity|unit)\b")
_IDLE = re.compile(
    r"\b(?:an?|any|all|each|every|some|two|three|be|is|are|to|which|and|also|both|now|that|arbitrary|general"
    r"|given|real-valued|valued|mutually|jointly|finite|non-?empty|discrete|parameters?|variables?|values?"
    r"|coordinates?|components?|entr(?:y|ies)|iterations?"
    r"|index|indices|rounds?|times?|steps?|points?|step size|learning rate|size|sequence of|with|has|have"
    r"|in (?:an? )?(?:euclidean|hilbert) space|(?:finite|well-defined) (?:\w+ and )?(?:mean"
    r"|expectation|variance"
    r"|moments?)|almost surely|strictly|bounded(?! (?:by|in|above|below))|differentiable|continuous"
    r"|us|further"
    r"|only|instead|just|respectively|holds?)\b|[^\w§]+"
)
_CLAUSE_END = re.compile(
    r"[;:|)]|,(?! (?:and )?[\w-]+(?:,| and| random| functions?| vectors?| matri))"
    r"|\b(?:then|such that|so|where|satisfying|if|for|we|since|because|i\.e|that is|and (?=let|suppose|assume"
    r"|define|that|the |§\d+ (?:be|is|are|an?|the|denote)\b|§\d+$))"
)
_PREDICATE = re.compile(
    r"(?:,? ?which |to |must |should |will )?(?:be|is|are|denotes?|has|have)\b|,? ?(?:an?|the) "
)
# After "For $i \in S$", the words ", the update is" say nothing of i.
_MAIN_CLAUSE = re.compile(r", the (?:(?!that|which|wh(?:ose|ere))[^,.;])* (?:is|becomes|reads)\s*:?")
_PREPOSITION = re.compile(
    r"\b(?:of|in|on|over|from|with|to|by|at|between|that|which|whose|under|taking|they|consider)\b"
)
_RESTRICTED = re.compile(r"(?:(?:for|at|in|on) which|(?:such )?that) [a-z][^,.]*,")  # in words alone
_DEPENDS = re.compile(rf"(?<!not )\bdepend(?:s|ing)? on {SLOT}")
# The mark stands before the words that would be read.
_OF_ANOTHER = re.compile(
    r"\b(?:with|ha(?:s|ve|ving)|on|over|whose) (?:an? |the )?(?:strictly )?«(?:§\d+ ?- ?)?(?:non-?)?"
    r"(?:positive|negative|zero(?![- ]mean)|(?:in|de)creasing|convex|concave|lipschitz|smooth|independent)"
    r"(?! (?:values|entries|mean|expectation))"
    r"|\b(?:eventually|piecewise|sample|empirical|log|high) «(?!i\.? ?i|independent|in |draw|sampl|distrib)"
    r"|\b(?:sum|function|average|product|combination)s? of (?:\S+ )?«"
    r"|\b(?:mean|expectation|variance|norm|eigenvalue|gradient)s? «in\b"
    r"|\bwith (?:an? )?«\S+ ?(?:mean )?(?:noise|errors?|increments)\b"
    r"|«(?:non-?\w+|negative) (?:mean|expectation)|\bsub-? ?gaussian.*«variance"
    r"|«(?:positive|negative) (?:example|sample|label|class|instance|gradient|log|entropy|direction|of\b"
    r"|part\b|binomial)|\b(?:false|true) «"
    r"|«(?:non-?)?(?:positive|negative|zero) (?:on average|in expectation|with probability(?! one)|near\b)"
)


def _compared(op: str, value: Term) -> Saying:
    return lambda x, _: Term(op, x, value)


def _between(op: str) -> Saying:
    return lambda x, given: Term(op, x, *given)


def _property(op: str) -> Saying:
    def say(subject: Term, given: Sequence[Term]) -> Term:
        # The kernel's properties hold everywhere, and not on an interval alone.
        if subject.op == ":" and subject.args[1].op == r"\to" and not has_ends(subject.args[1].args[0]):
            subject = subject.args[0]
        return Term(op, head_of(subject) if subject.op == "apply" else subject, *given)

    return say


def _minimiser(point: Term, given: Sequence[Term]) -> Term:
    function = given[0].args[0] if given[0].op == "apply" else given[0]
    other = point if point.name else terms.fresh_variable("y", function.free)
    return Term(r"\in", point, Binder("argmin", (other,), TRUE, Term("apply", function, other)).phrase)


def _orthonormal(*, rows: bool) -> Saying:
    """Of a matrix's columns. It may be said of one that is not square, whose `rows` are not."""

    def say(matrix: Term, _: Sequence[Term]) -> Term:
        pair = Term("transpose", matrix), matrix
        return terms.conjunction(
            *(Term("Eq", Term("*", *x), IDENTITY) for x in (pair, pair[::-1])[: 1 + rows])
        )

    return say


def _mean(op: str, head: str, value: Term | None = None) -> Saying:
    return lambda x, given: Term("Eq", Term(op, terms.variable(head), x), value or given[0])


def _law(law: Term | None = None) -> Saying:
    return lambda x, given: Term(r"\sim", x, law or given[0])


_E = r"\mathbb{E}"
_STANDARD = Term("apply", terms.variable(r"\mathcal{N}"), ZERO, ONE)
_SAYINGS: dict[str, Saying] = {
    r"(?:with )?(?:strictly )?positive (?:mean|expectation)": lambda x, _: Term(
        ">", Term("mean", terms.variable(_E), x), ZERO
    ),
    r"(?<![\w-])positive(?![ -](?:semi|definite))": _compared(">", ZERO),
    r"non-?negative(?! definite)": _compared(">=", ZERO),
    r"non-?positive": _compared("<=", ZERO),
    r"(?<![\w-])negative(?![ -](?:semi|definite))": _compared("<", ZERO),
    r"non-?zero": _compared("Ne", ZERO),
    r"(?<!with )\bprobability(?: of| that|$)": lambda x, _: Term(r"\in", x, Term("[,]", ZERO, ONE)),
    r"indicators?(?= (?:random )?variables?| (?:of|for) the event| that|$)": lambda x, _: Term(
        r"\in", x, Term("{,}", ZERO, ONE)
    ),
    r"natural(?= numbers?)": lambda x, _: Term(r"\in", x, terms.variable(r"\mathbb{N}")),
    r"unit(?:-norm)?(?= (?:eigen)?vector)|unit[- ](?:length|norm)$": lambda x, _: Term(
        "Eq", Term("norm", x), ONE
    ),
    rf"(?:(?:tak\w+ |with )?values |bounded |supported |lies? )?(?:with)?in {SLOT}": _between(r"\in"),
    rf"{SLOT} ?- ?lipschitz(?: continuous)?": _property("lipschitz"),
    rf"{SLOT} ?- ?smooth": _property("smooth"),
    # Its last words are left: a counterexample meets it only at the points that the step shows.
    rf"{SLOT} ?- ?(?=strongly convex(?!.*\b(?:w\.? ?r\.? ?t|norm|relative)))": _property("strongly convex"),
    r"(?<!§ )(?<![\w-])convex(?! (?:sub)?set| hull| comb)": _property("convex"),
    r"(?<![\w-])concave": _property("concave"),
    r"non-?decreasing|(?<![\w-])(?:monotonically )?increasing": _property("increasing"),
    r"non-?increasing|(?<![\w-])(?:monotonically )?decreasing": _property("decreasing"),
    rf"^(?=(?:be|is|denotes?) (?:an?|the|any) (?:unique |global )*minimi[sz]er of {SLOT}\W*$)": _minimiser,
    r"symmetric(?=.*matri)|(?=(?:psd|positive[ -](?:semi-? ?)?definite) matri)": _property("symmetric"),
    r"(?<![\w-])(?:orthogonal|rotation)(?= matri)": _orthonormal(rows=True),
    r"orthonormal(?= matri| columns)": _orthonormal(rows=False),
    r"(?:zero[- ]mean|mean[- ]zero|cent(?:er|r)ed)(?! at)": _mean("mean", _E, ZERO),
    rf"(?:finite )?(?:mean|expectation) {SLOT}": _mean("mean", _E),
    rf"(?<!proxy )variance {SLOT}": _mean("variance", r"\mathrm{Var}"),
    r"standard (?:normal|gaussian)s?(?! vector| matri| random (?:vector|matri))": _law(_STANDARD),
    r"rademacher(?= (?:random )?variables?| r\.v|$)": _law(terms.variable("Rademacher")),
    rf"(?:follow\w+ (?:an?|the)|distributed as|drawn from|sampled from) {SLOT}(?: distribution)?": _law(),
    rf"independent of {SLOT}": _between(r"\perp"),
    r"^(?:be |is |are )?(?:an? |any |two )?"
    r"(?:probability (?:distribution|vector|mass function)|distribution)s?\b"
    r"(?! (?:on|over) (?:the |an? )?(?:[\w-]+ )?(?:integers|natural|real|countabl|infinite))"
    rf"(?=(?: (?:on|over) {SLOT})?)": _property("distribution"),
}
_JOINTLY = {
    r"(?:independent and identically distributed|i\.? ?i\.? ?d\b\.?)": (
        "independent",
        "identically distributed",
    ),
    r"independent(?:ly)?\b(?! of| from)": ("independent",),
}
_OF_CHANCE = ("mean", "variance", r"\sim", r"\perp")
_NUMBER_SYSTEMS: dict[str, dict[str, Any]] = {
    "R": {"sort": NUMBER, "integer": False},
    "N": _WHOLE,
    "Z": _WHOLE,
    "Q": {"sort": NUMBER},
}


def _compiled[T](table: dict[str, T], frame: str = "{}") -> list[tuple[re.Pattern[str], T]]:
    return [(re.compile(frame.format(words)), meaning) for words, meaning in table.items()]


_NOUN_TABLE = _compiled(_NOUNS, rf"(?<!\w)(?:{{}}){_PLURAL}\W*$")
_ADJECTIVE_TABLE, _JOINT_TABLE = _compiled(_ADJECTIVES, r"\b(?:{})(?!\w)"), _compiled(_JOINTLY, r"\b{}")
_SAYING_TABLE = _compiled(_SAYINGS)


@dataclass
class Description:
    fields: dict[str, Any] = field(default_factory=dict)  # of the subjects' Symbols
    phrases: list[Term] = field(default_factory=list)
    unread: bool = False
    definite: bool = False  # "the"
    predicated: bool = False  # "is ...", after the subjects
    counts: bool = False


def spread(statement: Term) -> list[Term]:
    """One for each member of a list, and one for all of x_1, ..., x_n."""
    if statement.op in (*terms.RELATIONS, r"\in", r"\subseteq", r"\subset", r"\succeq", r"\succ"):
        for place, side in enumerate(statement.args[: 1 if statement.op[0] == "\\" else 2]):
            others = statement.args[:place], statement.args[place + 1 :]
            if side.op == "list" and statement.args[1 - place].op != "list":
                # In "for odd k, a^k + b = 0" the comma ends a clause.
                is_clause = not place and side.args[0].name and side.args[0].name in side.args[-1].free
                parts = side.args[-1:] if is_clause and not shapes.is_name(side.args[-1]) else side.args
                return [x for part in parts for x in spread(Term(statement.op, *others[0], part, *others[1]))]
            if side.op == "sequence" and statement.op != "Eq":
                return _of_each(side, lambda x, others=others: Term(statement.op, *others[0], x, *others[1]))  # type: ignore[misc]
    return [statement]


def _of_each(group: Term, say: Callable[[Term], Term]) -> list[Term]:
    if group.op == "list":
        return [x for member in group.args for x in _of_each(member, say)]
    if group.op == "sequence":
        binder = binder_of(group)
        return [binder._replace(op="for all", body=x).phrase for x in _of_each(binder.body, say)]
    return [say(group)]


def _bare(group: Term) -> Term:
    is_family = group.op in ("{,}", r"\{,\}", "(,)") and len(group.args) == 1
    return group.args[0] if is_family else group


def described(group: Sequence[Slot], later: Sequence[Slot], *, supposed: bool) -> Description:
    """What the words say of a slot, or of a list of them. The `later` ones may be among those words."""
    before = _PREPOSITION.split(group[0].noun.replace("sequence of", ""))[-1].strip()
    after = _words_after(group[-1], later)
    causes = Term("list", *(x for number in _DEPENDS.findall(after) for x in later[int(number)].sides)).free
    predicated = bool(_PREDICATE.match(after))
    if not (predicated or (supposed and not after.startswith(("and", "or", "-", "(")))):
        after = ""
    said = Description(definite=bool(re.match(r"(?:\w+ )?(?:the|our|its|this)\b", after or before)))
    said.predicated = predicated
    said.unread = group[0].mood is FOR and bool(_RESTRICTED.match(group[-1].tail))
    said.fields |= {"tied_to": causes} if causes else {}
    if not (before or after):
        return said
    words = _by_shape(f"{before} {after}".strip(), group[0])
    lefts = [
        x.sides[0] if x.sides[0].free else x.sides[-1 if len(x.sides) < 3 else 1] for x in group if x.sides
    ]
    whole = _bare(lefts[0]) if len(lefts) == 1 else Term("list", *map(_bare, lefts))
    if not _NOT_FULLY.search(f"{group[0].noun} {after}".removeprefix("given")):
        words = _read_sayings(words, whole, group[-1], later, said)
    is_tuple = bool(
        re.search(r"\b(?:set|collection) of (?:\w+ )?(?:parameters|weights)", f"{group[0].noun} {after}")
    )
    for part in () if is_tuple else (before, after):
        head = _PREPOSITION.split(re.sub(r"(?<=^)to |\bsequence of", "", part))[0]
        head = re.sub(SLOT, lambda x: "§×" if _is_shape(later[int(x[1])]) else "", head).removesuffix("and")
        for pattern, fields in _NOUN_TABLE:
            if (found := pattern.search(head)) and not (_narrows(fields) and is_qualified(found)):
                said.fields |= fields
                words = words.replace(found[0].strip(), " ", 1)
                break
    for pattern, fields in _ADJECTIVE_TABLE:
        if (found := pattern.search(words)) and (is_of_subject(found) or not _narrows(fields)):
            said.fields, words = said.fields | fields, pattern.sub(" ", words)
    if _FUNCTIONAL.search(_PREPOSITION.split(f"{before} {after.removeprefix('to ')}")[0]):
        said.fields["functional"] = True
    if _is_count(group[0].noun, after) and not said.fields.get("random"):
        said.fields, said.counts, words = said.fields | _WHOLE, True, ""
    is_capital = all(letter_of(head_of(x).name)[:1].isupper() for x in shapes.subjects(whole))
    is_another = said.definite and said.fields.get("sort") is MATRIX and not _OF_IDENTITY.search(after)
    if is_another and predicated and is_identity(head_of(whole).name):
        said.fields["unusual"] = True
    is_drawn = not whole.free.isdisjoint("XYZ") or "random" in said.fields  # as a symmetric law is
    if is_capital and not is_drawn and "sort" not in said.fields and _OF_MATRICES.search(words):
        said.fields["sort"] = MATRIX
    if re.search(r"\bcomplex (?:\w+ ){0,2}space", after):  # its inner product is not symmetric
        said.fields["sort"] = OTHER if said.fields.get("sort") is not SET else SET
    if _DRAWN.search(words) or (is_capital and re.fullmatch(r"\W*(?:be |is |are )?bounded\W*", words)):
        said.fields["random"] = True
    if re.search(r"given|condition|depend(?!ent)|-dependent", words) and said.fields.get("random") is False:
        del said.fields["random"]
    is_whole = any(font_of(x) == "mathcal" or x in "XYZ" for x in whole.free) or _OF_A_WHOLE.search(after)
    if (said.definite or "minimi" in after) and predicated and not is_whole:
        own = Term("list", *(x for number in re.findall(SLOT, after) for x in later[int(number)].sides)).free
        said.fields |= {"tied_to": own - whole.free} if own - whole.free else {}
    said.unread |= bool(_IDLE.sub("", words).replace("the", "").strip())
    return said


def _narrows(fields: dict[str, Any]) -> bool:
    """Whether they let more be proved than can be of any random real number."""
    return bool(fields.get("integer")) or fields.get("random") is False


def _is_count(noun: str, after: str) -> bool:
    """The words before a formula are about it only from their last preposition on."""
    if found := _COUNT.search(noun):
        found = _COUNT.search(_PREPOSITION.split(noun[: found.start()])[-1] + noun[found.start() :])
    return any(x and is_of_subject(x) for x in (found, _COUNT.search(after)))


def _by_shape(words: str, slot: Slot) -> str:
    """A rotation in R^{n x n} is a matrix, and an orthogonal one in R^{n x k} has only its columns so."""
    sizes = [x.args for side in slot.sides[1:] for x in terms.subterms(side) if x.op == r"\times"]
    if sizes and len(set(sizes[0])) > 1:
        return words.replace("orthogonal matri", "orthonormal matri")
    return f"{words} matrix" if sizes and words.endswith("rotation") else words


def _is_shape(slot: Slot) -> bool:
    return any(side.op == r"\times" for side in slot.sides)


def _words_after(slot: Slot, later: Sequence[Slot]) -> str:
    words = slot.tail
    mentioned = takewhile(lambda x: not (x.is_relation or x.displayed), later)
    if slot.is_relation and _MAIN_CLAUSE.fullmatch(" ".join([words, *(x.tail for x in mentioned)])):
        return ""
    for number, other in enumerate(later):
        if _CLAUSE_END.search(words, 1) or other.is_relation or other.displayed:
            break
        words += f" §{number} {other.tail}"
    end = _CLAUSE_END.search(words, int(bool(re.match(r", (?:an?|which|the) ", words))))
    return words[: end.start() if end else None].strip()


def _read_sayings(words: str, whole: Term, slot: Slot, later: Sequence[Slot], said: Description) -> str:
    """Gives the words that are left."""
    for pattern, saying in _SAYING_TABLE:
        if not (found := pattern.search(words)) or " of " in f" {words[: found.start()]}".replace(
            "sequence of", ""
        ):
            continue
        given = [side for number in found.groups() if number for side in later[int(number)].sides[:1]]
        is_of_function = "function" in words and saying(whole, given or [ZERO]).op in (*shapes.ORDERS, r"\in")
        if _is_of_another(found):
            continue
        if is_restricted(saying(whole, given or [ZERO]), whole, slot, later):
            continue
        if len(given) == len(list(filter(None, found.groups()))) and not is_of_function:
            phrases = _of_each(whole, lambda x, say=saying, given=given: say(x, given))  # type: ignore[misc]
            if r"\sim" in phrases[0].ops:
                phrases = [saying(x, given) for x in (whole.args if whole.op == "list" else [whole])]
            if not phrases[0].ops.isdisjoint(_OF_CHANCE):
                said.fields["random"] = True
            if phrases[0].op in ("lipschitz", "smooth"):
                said.fields["sort"] = FUNCTION
            said.phrases += phrases
            words = f"{words[: found.start()]} {words[found.end() :]}"
    for pattern, ops in _JOINT_TABLE:
        if (found := pattern.search(words)) and not _is_of_another(found):
            members = whole.args if whole.op == "list" else (whole,)
            if members[1:] or whole.op in ("sequence", "subscript", "superscript"):
                said.phrases += [Term(op, *members) for op in ops]
                words = pattern.sub(" ", words)
            said.fields["random"] = True
    return words


def _is_of_another(found: re.Match[str]) -> bool:
    """As in "with positive variance", "has a convex domain" and "the negative gradient"."""
    marked = f"{found.string[: found.start()]}«{found.string[found.start() :]}"
    return bool(_OF_ANOTHER.search(marked)) or is_qualified(found)


def member_of(group: Term, context: Context) -> dict[str, Any]:
    """The fields of a Symbol that is in this set."""
    head = head_of(group)
    if font_of(head.name) == "mathbb" and group.op != "apply":
        fields = _NUMBER_SYSTEMS.get(letter_of(head.name), {"sort": OTHER})
        is_residue = group.op == "subscript" and group.args[1].op not in shapes.ORDERS
        is_residue = is_residue and (group.args[1].op != "number" or group.args[1].value > 1)
        return {"sort": OTHER} if is_residue or group.op == "apply[]" else fields
    if lebesgue_exponent(group) and r"\ell" not in group.free:
        return {"functional": True}
    if group.op == "**":
        base, size = group.args
        if member_of(base, context).get("sort") is OTHER or base.op == "number":
            return {"sort": OTHER}
        is_square = letter_of(head_of(base).name) == "S" and font_of(head_of(base).name) == "mathbb"
        return {"sort": MATRIX} if r"\times" in size.ops or is_square else {"sort": VECTOR, "size": size}
    if group.op in INTERVALS:
        return _WHOLE if len(group.args) == 1 else {"sort": NUMBER, "integer": False}
    if group.op == "{,}":
        counted = [binder_of(x).body if x.op == "sequence" else x for x in group.args]
        if all(x.op == "number" and x.value.denominator == 1 for x in counted) or (
            group.args and group.args[0].op == "sequence" and counted[0].op == "variable"
        ):
            return _WHOLE
    if group.op in (r"\cup", r"\setminus", r"\cap"):
        first, *others = (member_of(x, context) for x in group.args)
        is_widened = group.op == r"\cup" and not all(x.get("integer") for x in others)
        return {x: value for x, value in first.items() if not (is_widened and x == "integer" and value)}
    if re.fullmatch("M|Mat|GL|SL|SO|SU|O|Sym", letter_of(head.name)) and group is not head:
        return {"sort": MATRIX}
    held = VECTOR if group.op == r"\times" else values_of(group, context)
    return {"sort": held} if held else {}


def declared_by(link: Term, context: Context) -> list[tuple[Term, dict[str, Any]]]:
    """The names to which a relation gives a sort or a law."""
    if len(link.args) != 2:
        return []
    left, right = link.args
    if link.op == r"\in" and left.op == "(,)" and right.op == r"\times" and len(left.args) == len(right.args):
        return [
            x
            for pair in zip(left.args, right.args, strict=True)
            for x in declared_by(Term(r"\in", *pair), context)
        ]
    fields: dict[str, Any] = {}
    if link.op == r"\in" and left.op != "(,)":
        fields = member_of(right, context)
    elif link.op in (r"\subset", r"\subseteq") or (link.op == "Eq" and _is_set(right)):
        fields = {"sort": SET, "gives": member_of(right, context).get("sort")}
    elif link.op == ":" and right.op in (r"\to", "mapsto"):
        values: Sort | None = member_of(right.args[-1], context).get("sort")
        fields = {"sort": FUNCTION, "gives": values, "functional": integer_run(right.args[0]) is None}
    elif link.op in (r"\succeq", r"\succ"):
        fields = {"sort": MATRIX}
    elif link.op == r"\sim":
        fields = dict(_RANDOM)
    return [(name, fields) for name in shapes.subjects(left)] if fields else []


def _is_set(phrase: Term) -> bool:
    base = phrase.args[0] if phrase.op == "**" else phrase
    return phrase.op in ("{,}", "set of") or (base.op == "variable" and font_of(base.name) == "mathbb")
