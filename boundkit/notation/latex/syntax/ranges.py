"""Which letters a binder binds, and what it asks of them."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import ONE, TRUE, Term
from boundkit.notation import phrases
from boundkit.notation.latex.syntax import clauses
from boundkit.notation.latex.syntax.bound import INDEX_LETTERS, PLACING, bind, family_of, touches
from boundkit.notation.latex.syntax.nodes import Node, has, split, without_layout
lazy from boundkit.notation.latex.syntax.reader import Reader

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
        return {family_of(thing).name for thing in (*self.things, *self.optional)}

    def is_in(self, phrase: Term, beside: Term = TRUE) -> bool:
        """`beside` is more of the body, which may show that w_t is no part of a bound w."""
        return any(touches(phrase, thing, beside) for thing in self.things)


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
    return [phrase] if family_of(phrase).op == "variable" and phrase.op not in ("apply", "apply[]") else []


def _letters_in(phrase: Term) -> list[Term]:
    """The free ones, in the written order, other than those that are applied to something."""
    parts = list(terms.subterms(phrase))
    functions = {family_of(part) for part in parts if part.op == "apply"}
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
    elif subjects and said.op not in PLACING:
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
    found = (indices & body.free).intersection(INDEX_LETTERS).difference(reader.bound, free)
    if len(found) == 1:
        within.things, reader.free = [terms.variable(*found)], reader.free - found
        within.conditions = [Term("range", *within.things, *within.limits)] if within.limits else []
        reader.guess(within.node, f"{within.node.tex} has no range in the formula")
    elif within.limits:
        raise within.node.error(f"{within.node.tex} does not name its index")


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
    placed = [x for part in conditions if part.op in PLACING for x in things_in(part.args[0])]
    if not (things and all(thing.name or thing in placed for thing in things)):
        shared = [x for x in terms.subterms(element) if x.name in condition.free and x.name in element.free]
        shared = [x for x in shared if x.name not in reader.bound]
        indices = [x for x in shared if x is not family_of(element)] if element.op == "subscript" else []
        things = placed or indices or things or [x for x in shared if x.name not in free] or shared
        if not placed and len(things) != 1:
            reader.guess(bar, "this set does not say which of its letters vary")
    within = Range(bar, things, conditions)
    reader.free = free | (reader.free - within.names)
    return bind(reader, "set of", within, element)
