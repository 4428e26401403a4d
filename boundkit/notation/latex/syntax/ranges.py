"""Which letters a binder binds, and what it asks of them."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import ONE, TRUE, Term
from boundkit.notation import phrases
from boundkit.notation.latex.syntax import clauses
from boundkit.notation.latex.syntax.nodes import Node, has, split, without_layout
from boundkit.notation.phrases import Binder, replaced
lazy from boundkit.notation.latex.syntax.reader import Reader

_PLACING = (r"\in", r"\sim", r"\gets", r"\subset", r"\subseteq", "range", "between", r"\to")
_INDEX_LETTERS = ("i", "j", "k", "t", r"\ell", "l", "s", "n")

_PAIRS = ("ij", "jk", "kl", r"k\ell", "ik", "uv", "xy", "ab", "pq")


@dataclass
class Range:
    node: Node
    things: list[Term] = field(default_factory=list)  # letters, or such as x_1
    conditions: list[Term] = field(default_factory=list)
    optional: list[Term] = field(default_factory=list)  # bound too if the body has them
    limits: tuple[Term, Term] | None = None  # of an index that is not named

    @property
    def names(self) -> set[str]:
        return {_head(thing).name for thing in (*self.things, *self.optional)}

    def is_in(self, phrase: Term, beside: Term = TRUE) -> bool:
        """`beside` is more of the body, which may show that w_t is no part of a bound w."""
        return any(_touches(phrase, thing, beside) for thing in self.things)


def _touches(phrase: Term, thing: Term, beside: Term) -> bool:
    if _head(thing).name not in phrase.free:
        return False
    if thing.name:
        is_other = _is_other_family(thing, Term("+", beside, phrase))
        return not is_other or thing.name in _without_family(phrase, thing, TRUE).free
    return thing in terms.subterms(phrase) or not _stands_alone(thing, phrase)


def _is_other_family(letter: Term, body: Term) -> bool:
    """w_t is no entry of w if the two are added, or are arguments of one function in the same place."""
    uses: dict[object, set[str]] = defaultdict(set)
    for part in terms.subterms(body):
        for place, arg in enumerate(part.args if part.op in ("+", "apply", "inner") else ()):
            arg = arg.args[0] if arg.op == "neg" else arg
            if _head(arg) is letter and arg.op in ("variable", "subscript", "superscript"):
                use = (
                    (part.args[0], place)
                    if part.op == "apply"
                    else part
                    if part.op == "+"
                    else (part.args[1 - place],)
                )
                uses[use].add(arg.op)
    return any("variable" in ops and len(ops) > 1 for ops in uses.values())


def _without_family(phrase: Term, letter: Term, instead: Term) -> Term:
    """With `instead` as the letter of each w_t."""

    def change(part: Term) -> Term:
        is_member = part.op in ("subscript", "superscript") and part.args[0] is letter
        return Term(part.op, instead, *part.args[1:]) if is_member else part

    return phrases.rewritten(phrase, change)


def _head(thing: Term) -> Term:
    while thing.op in ("sequence", "**", *phrases.DRESSINGS):
        thing = phrases.binder_of(thing).body if thing.op == "sequence" else thing.args[0]
    return thing


@contextmanager
def binding(reader: Reader, within: Range) -> Iterator[None]:
    count = len(reader.bound)
    reader.bound += [thing.name for thing in (*within.things, *within.optional) if thing.name]
    try:
        yield
    finally:
        del reader.bound[count:]


def things_in(phrase: Term) -> list[Term]:
    """The letters of `x`, `x, y` or `(x, y)`; none if it is anything else."""
    if phrase.op in ("list", "(,)"):
        found = [things_in(part) for part in phrase.args]
        return [thing for part in found for thing in part] if all(found) else []
    return [phrase] if _head(phrase).op == "variable" and phrase.op not in ("apply", "apply[]") else []


def _letters_in(phrase: Term) -> list[Term]:
    """The free ones, in the written order, other than those that are applied to something."""
    parts = list(terms.subterms(phrase))
    functions = {_head(part) for part in parts if part.op == "apply"}
    return [x for x in parts if x.op == "variable" and x.name in phrase.free and x not in functions]


def read_range(reader: Reader, node: Node, below: list[Node] | None, above: list[Node] | None) -> Range:
    within, free = Range(node), set(reader.free)
    high = clauses.read_part(reader, above, node) if above else None
    after_high, reader.free = reader.free, set(free)
    nodes = clauses.marked(below or [])
    cut = next((i for i, x in enumerate(nodes) if x.kind in ("colon", "given", "semicolon")), len(nodes))
    if not has(nodes[cut:], "relation", "prose") or [x.text for x in nodes if x.kind == "relation"] == [
        r"\to"
    ]:
        cut = len(nodes)
    for row in split(nodes[:cut], ("row", "gap")):
        for item in clauses.conditions_in(row):
            said = clauses.read_statement(reader, item, node)
            for part in said.args if said.op == "And" and has(item, "prose") else [said]:
                if high is None or not _add_counted(within, part, high):
                    _add(reader, within, part, free)
    for row in split(nodes[cut + 1 :], ("row",)):
        if without_layout(row):
            within.conditions.append(
                clauses.read_statement(reader, row[: -1 if row[-1].kind == "comma" else None], node)
            )
    if high is not None and not within.limits and all(part.op != "range" for part in within.conditions):
        if not within.things:
            raise node.error("the range of this is not given from one number to another")
        reader.guess(node, "this range has no lower limit")
        within.things += within.optional
        within.conditions += [Term("range", thing, ONE, high) for thing in within.things]
    reader.free = after_high | (reader.free - within.names)
    return within


def _add_counted(within: Range, said: Term, high: Term) -> bool:
    """Takes in a lower limit, if that is what is said."""
    if said.op == "number" or (said.op == "neg" and not within.things):
        within.limits = said, high
        return True
    subjects = things_in(said.args[0]) if said.op in ("Eq", ">=", ">") else []
    if within.things and not all(subject.name and subject not in within.things for subject in subjects):
        return False
    for subject in subjects:
        low = terms.folded("+", said.args[1], ONE) if said.op == ">" else said.args[1]
        within.things.append(subject)
        within.conditions.append(Term("range", subject, low, high))
    return bool(subjects)


def _add(reader: Reader, within: Range, said: Term, free: set[str]) -> None:
    """Takes in one condition, with the letters that it brings."""
    if things := things_in(said):
        within.things += things
        return
    subjects, taken = things_in(said.args[0]) if said.args else [], {*reader.bound, *within.names}
    if said.op == "Eq" and said.args[0].name and not within.things and said.args[1].op == "number":
        said = Term("starts at", *said.args)
    elif said.op == "And":  # 1 <= i < j <= n
        subjects = [x for link in said.args[1:] for x in things_in(link.args[0]) if x.name not in taken]
        first, last = things_in(said.args[0].args[0]), things_in(said.args[-1].args[-1])
        if subjects:
            ends = [
                *(x for x in first if _are_paired(x, subjects[0])),
                *(x for x in last if _are_paired(subjects[-1], x)),
            ]
            within.optional += [x for x in ends if x.name not in taken | free]
    elif subjects and said.op not in _PLACING:
        others = [x for x in things_in(said.args[-1]) if x.name not in taken]
        if within.things:
            subjects = [x for x in subjects if x.name and x.name not in taken | free]
        elif others and all(x.name in taken for x in subjects):
            subjects = others
        elif others and others[0].name not in free and _are_paired(subjects[0], others[0]):
            within.optional += others
    if not subjects and not within.things:
        subjects = _likely_letters(reader, within, said, free)
    within.things += [x for x in subjects if x not in within.things]
    within.conditions += [x for part in terms.conjuncts(said) for x in _one_by_one(part)]


def _one_by_one(said: Term) -> list[Term]:
    if said.op not in ("<", "<=", ">", ">=", r"\in"):
        return [said]
    return [Term(said.op, a, b) for a in phrases.members(said.args[0]) for b in phrases.members(said.args[1])]


def _likely_letters(reader: Reader, within: Range, said: Term, free: set[str]) -> list[Term]:
    r"""Those of \|x\| \le 1 and i + j = n."""
    sides = said.args[0].args[1:] if said.op == "And" else said.args
    found = next(filter(None, map(_letters_in, sides)), [])
    fresh = [x for x in found if x.name not in reader.bound]
    new = [x for x in fresh if x.name not in free] or fresh or found
    if not new:
        raise within.node.error("this range has no letter")
    if new[1:]:
        reader.guess(within.node, "this range does not say which of its letters vary")
        within.optional += new[1:] * (sides[0].op == "+")
    return new[:1]


def _are_paired(first: Term, second: Term) -> bool:
    return first.name + second.name in _PAIRS or (bool(first.name) and second.name == first.name + "'")


def name_index(reader: Reader, within: Range, body: Term, free: set[str]) -> None:
    r"""That of \sum a_i, where it is the only one that it can be."""
    indices = {
        name
        for part in terms.subterms(body)
        if part.op in ("subscript", "superscript")
        for index in part.args[1:]
        for name in index.free
    }
    found = (indices & body.free).intersection(_INDEX_LETTERS).difference(reader.bound, free)
    if len(found) == 1:
        within.things = [terms.variable(*found)]
        within.conditions = [Term("range", *within.things, *within.limits)] if within.limits else []
        reader.guess(within.node, f"{within.node.tex} has no range in the formula")
    elif within.limits:
        raise within.node.error(f"{within.node.tex} does not name its index")


def bind(reader: Reader, op: str, within: Range, body: Term) -> Term:
    extra = [thing for thing in within.optional if thing.name in body.free]
    if extra:
        doubt = f"{extra[0].name} may be fixed, or may vary in this range"
        (reader.presume if extra[0].name in "ij" else reader.guess)(within.node, doubt)
    things, conditions = list(dict.fromkeys([*within.things, *extra])), within.conditions
    if op in ("sum", "prod") and (index := _hidden_index(reader, things, conditions, body)):
        reader.guess(within.node, f"this range may be one of {index.name}")
        things = [index]
    letters = list[Term]()
    for thing in things:
        taken = Term("list", body, *conditions, *letters).free
        if thing.op != "variable":
            letter = terms.fresh_variable(_spelling(thing), taken)
            conditions = [replaced(condition, thing, letter) for condition in conditions]
            body = (replaced if _stands_alone(thing, body) else _overwritten)(body, thing, letter)
        elif _is_other_family(thing, Term("list", body, *conditions)):
            letter, family = _primed(thing, taken), terms.variable("#")
            apart = _without_family(Term("list", body, *conditions), thing, family)
            body, *conditions = terms.substitute(apart, {thing.name: letter, "#": thing}).args
        elif any(_is_limit(condition, thing) for condition in conditions):
            letter = _primed(thing, taken)
            if op != "integral":
                reader.guess(within.node, "an index stands in its own limits")
            body = terms.substitute(body, {thing.name: letter})
            conditions = [
                Term(x.op, letter, *x.args[1:])
                if _is_limit(x, thing)
                else terms.substitute(x, {thing.name: letter})
                for x in conditions
            ]
        else:
            letter = thing
        letters.append(letter)
    return Binder(op, tuple(letters), terms.conjunction(*conditions), body).phrase


def _primed(letter: Term, taken: frozenset[str]) -> Term:
    primed = terms.variable(letter.name + "'")
    return _primed(primed, taken) if primed.name in taken else primed


def _hidden_index(reader: Reader, things: list[Term], conditions: list[Term], body: Term) -> Term | None:
    r"""\sum_{y_i = 1} x_i and \sum_{x_i \in S} a_i run over i."""
    indices = {thing.args[1:] if thing.op == "subscript" else () for thing in things}
    if len(indices) != 1 or len(index := indices.pop()) != 1 or not conditions or conditions[0].op == "range":
        return None
    for thing in things:
        body = replaced(body, thing, TRUE)
    is_open = index[0].name in body.free and index[0].name not in reader.bound
    return index[0] if is_open and index[0].name in (*_INDEX_LETTERS, "m") else None


def _is_limit(condition: Term, letter: Term) -> bool:
    return (
        condition.op in _PLACING
        and condition.args[0] is letter
        and any(letter.name in limit.free for limit in condition.args[1:])
    )


def _spelling(thing: Term) -> str:
    if thing.op == "sequence":
        _, _, condition, body = phrases.binder_of(thing)
        return f"{_head(body).name}_{{{':'.join(map(_spelling, condition.args[1:]))}}}"
    if thing.op in ("subscript", "superscript", "**"):
        inside = ",".join(map(_spelling, thing.args[1:]))
        frame = {"subscript": "_{%s}", "superscript": "^{(%s)}", "**": "^{%s}"}[thing.op]
        return _spelling(thing.args[0]) + frame % inside
    return thing.name or thing.text


def _stands_alone(thing: Term, body: Term) -> bool:
    """Whether the rest of its family is not touched: x_2 is not x_1, but x and any x_j may be."""
    rest = replaced(body, thing, TRUE)
    if any(part.op == "AsFunction" and part.args[1].name in thing.free for part in terms.subterms(body)):
        return False
    for part in list(terms.subterms(rest)):
        if part.op == thing.op != "sequence" and _head(part) is _head(thing) and part.free <= body.free:
            rest = replaced(rest, part, TRUE)
    return _head(thing).name not in rest.free


def _overwritten(body: Term, thing: Term, letter: Term) -> Term:
    """The family, with these members set by the letter."""
    family = _head(thing)
    places = terms.substitute(thing, {family.name: phrases.BLANK})
    return terms.substitute(body, {family.name: Term("overwritten", family, places, letter)})


def mapping(reader: Reader, source: Term, value: Term, arrow: Node) -> Term:
    things = things_in(source)
    return bind(reader, "mapsto", Range(arrow, things), value) if things else Term(r"\mapsto", source, value)


def read_family(reader: Reader, bracket: Node) -> Term:
    r"""\{x_i\}_{i=1}^n."""
    within = read_range(reader, bracket, bracket.script("_"), bracket.script("^"))
    with binding(reader, within):
        body = clauses.read_clause(reader, bracket.parts[0], bracket)
    body = Term("(,)", *body.args) if body.op == "list" else body
    return Term(f"{bracket.text[-1]},{bracket.side[-1]}", bind(reader, "sequence", within, body))


def read_builder(reader: Reader, left: list[Node], right: list[Node], bar: Node) -> Term:
    r"""\{x \in S : P(x)\} and \{f(x) : x \in S\}."""
    free = set(reader.free)
    element = clauses.read_clause(reader, left, bar)
    right = [replace(x, kind="comma", text=",") if x.kind == "row" else x for x in right]
    condition = clauses.read_statement(reader, right, bar)
    conditions = terms.conjuncts(condition)
    if element.op in (r"\in", r"\subset", r"\subseteq", *terms.RELATIONS, ":") and things_in(element.args[0]):
        conditions, element = [element, *conditions], element.args[0]
    things = things_in(element)
    placed = [x for part in conditions if part.op in _PLACING for x in things_in(part.args[0])]
    if not (things and all(thing.name or thing in placed for thing in things)):
        shared = [x for x in terms.subterms(element) if x.name in condition.free and x.name in element.free]
        shared = [x for x in shared if x.name not in reader.bound]
        indices = [x for x in shared if x is not _head(element)] if element.op == "subscript" else []
        things = placed or indices or things or [x for x in shared if x.name not in free] or shared
        if not placed and len(things) != 1:
            reader.guess(bar, "this set does not say which of its letters vary")
    within = Range(bar, things, conditions)
    reader.free = free | (reader.free - within.names)
    return bind(reader, "set of", within, element)
