r"""What each mean is taken over.

A measure is the phrase measure(list(what is drawn), list(all else that tells it from others)). That of
E_{x \sim P} is measure(list(x), list(P)), and that of a plain E is `PLAIN`.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import ONE, Term
from boundkit.notation import phrases
from boundkit.notation.meaning.chance.spelling import ANY_HEAD, Mean, looks_random, mean_of
from boundkit.notation.meaning.habits import is_variant
from boundkit.notation.meaning.sorts import SCRIPTS
from boundkit.notation.meaning.survey import INDEX_LETTERS
from boundkit.notation.meaning.symbols import Context, Sort
from boundkit.notation.phrases import Binder, binder_of, font_of, head_of, letter_of, members

DRAWS = (r"\sim", r"\in", r"\gets")
_GROUPS = ("list", "(,)", "{,}")
# In a subscript these name a law, its parameter or a round, unless they are said to be random.
_NO_VARIABLES = frozenset("P Q D F p q t n k theta mu nu pi rho lambda eta alpha beta phi".split())  # noqa: SIM905
_VARIABLES = frozenset("S x y z xi sigma epsilon varepsilon".split())  # noqa: SIM905


def measure(drawn: Sequence[Term] = (), marks: Sequence[Term] = ()) -> Term:
    return Term("measure", *(Term("list", *sorted(set(parts), key=repr)) for parts in (drawn, marks)))


PLAIN = measure()


def is_marked(head: Term) -> bool:
    """As the E of an empirical mean is."""
    return is_variant(head.name)


def subjects(group: Term) -> Iterator[Term]:
    """The x_i and y_i of (x_1, y_1), ..., (x_n, y_n)."""
    if group.op in _GROUPS:
        yield from (x for part in group.args for x in subjects(part))
    elif group.op in ("sequence", "set of"):
        yield from subjects(binder_of(group).body)
    elif group.op == "subscript" and group.args[0].op in _GROUPS:
        yield from subjects(group.args[0])
    else:
        yield group


def heads(group: Term) -> frozenset[str]:
    return frozenset(head_of(x).name for x in subjects(group)) - {""}


def drawn_by(of: Term) -> frozenset[str]:
    return heads(of.args[0])


def measure_of(mean: Term) -> Term:
    """That of a mean to which `with_measures` has given one."""
    return mean.args[2]


def letters(phrase: Term, skips: Callable[[Term], bool] = lambda _: False) -> frozenset[str]:
    """Its free letters, but not those that a mean draws, nor any in a mean whose measure it `skips`."""
    if phrase.ops.isdisjoint(phrases.MEANS):
        return phrase.free
    if phrase.op in phrases.MEANS:
        of = measure_of(phrase)
        inside = frozenset[str]() if skips(of) else letters(phrase.args[1], skips) | of.free
        return inside - drawn_by(of)
    found = frozenset[str]().union(*(letters(arg, skips) for arg in phrase.args))
    return found - phrase.args[1].free if phrase.op in terms.BINDERS else found


def outside_means(phrase: Term) -> frozenset[str]:
    return letters(phrase, lambda _: True)


def is_about_a_variable(condition: Term, context: Context) -> bool:
    """Whether a mean that is given this is random."""
    said = context.of(head_of(condition).name)
    return condition.op not in phrases.STATEMENTS and said.sort is not Sort.EVENT


def _stated_by(script: Term) -> list[Term]:
    r"""What is drawn in turn, as in x_1, ..., x_n \sim P and \sigma \sim \{\pm 1\}^n, is independent."""
    if script.op != r"\sim" or len(script.args) != 2:
        return []
    subject, law = script.args
    if subject.op == "variable" and law.op == "**" and law.args[0].op == "{,}":
        index = terms.fresh_variable("i", script.free)
        each = Binder(
            "sequence", (index,), Term("range", index, ONE, law.args[1]), Term("subscript", subject, index)
        )
        subject, law = each.phrase, law.args[0]
    return [Term(r"\sim", subject, law), *[Term("independent", subject)] * (subject.op == "sequence")]


class Measures:
    """Gives each mean its measure as its first script. Any further scripts are the laws that it states."""

    def __init__(self, wholes: Sequence[Term], context: Context) -> None:
        self.context = context
        parts = list(phrases.parts_of(wholes))
        means = [mean_of(part) for part in parts if part.op in phrases.MEANS]
        self.called = {head_of(part).name for part in parts if part.op == "apply"}
        self.free = frozenset[str]().union(*(whole.free for whole in wholes))
        fonts = defaultdict(set)
        for mean in means:
            if mean.head is not ANY_HEAD and not is_marked(mean.head):
                fonts[letter_of(mean.head.name)].add(font_of(mean.head.name))
        self.several_fonts = {letter for letter in ("E", "P") if len(fonts[letter]) > 1}
        self.several_fonts |= {"P"} if fonts["P"] and fonts["Q"] else set()
        # E_x is short for E_{x \sim P}, if x has no other law.
        self.laws: dict[str, set[Term]] = defaultdict(set)
        scripts = [x for mean in means for script in mean.scripts for x in members(script)]
        draws = [x for x in scripts if x.op in DRAWS] + [x for x in parts if x.op == r"\sim"]
        for draw in draws:
            for name in heads(draw.args[0]):
                self.laws[name].update(draw.args[1:])
        self.stated = {
            name
            for whole in wholes[1:]
            for part in terms.subterms(whole)
            if part.op == r"\sim" and part not in scripts
            for name in heads(part.args[0])
        } | {name for whole in wholes[1:] if whole.op == r"\sim" for name in heads(whole.args[0])}
        self.abridged = {name for x in scripts if x.op not in DRAWS for name in heads(x)}

    def given_to(self, phrase: Term, bound: dict[str, str]) -> Term:
        """`bound` has the operator that binds each letter."""
        if phrase.ops.isdisjoint(phrases.MEANS):
            return phrase
        if phrase.op in phrases.BINDERS:
            bound = bound | {letter.name: phrase.op for letter in binder_of(phrase).letters}
        elif phrase.op in terms.BINDERS - {"AsFunction"}:
            bound = bound | {phrase.args[1].name: phrase.op.lower()}
        if phrase.op not in phrases.MEANS:
            return terms.rebuild(phrase, lambda arg: self.given_to(arg, bound))
        mean = mean_of(phrase)
        mean = mean._replace(scripts=tuple(self.given_to(x, bound) for x in mean.scripts))
        drawn, marks, laws = self._scripts(mean, bound)
        given = tuple(self.given_to(x, bound) for x in mean.given)
        if not self._is_read(given, bound):
            marks, given = [*marks, Term("given", *given)], ()
        scripts = (measure(drawn, marks), *laws)
        return Mean(mean.op, ANY_HEAD, self.given_to(mean.body, bound), given, scripts).phrase

    def _scripts(self, mean: Mean, bound: dict[str, str]) -> tuple[list[Term], list[Term], list[Term]]:
        drawn, marks, laws = list[Term](), list[Term](), list[Term]()
        letter = letter_of(mean.head.name)
        is_other = letter in self.several_fonts or letter == "Q" or is_marked(mean.head)
        if mean.head is not ANY_HEAD and is_other:
            marks.append(mean.head)
        for script in (x for part in mean.scripts for x in members(part)):
            is_draw = script.op in DRAWS and bool(heads(script.args[0]))
            subject = script.args[0] if is_draw else script
            if not is_draw and not all(self._is_variable(x, mean, bound) for x in subjects(script)):
                marks.append(script)
                continue
            drawn += self._drawn(subject, mean, bound)
            laws += _stated_by(script)
            names, law = heads(subject), script.args[1:] if is_draw else ()
            is_own = all(self.laws[x] == {*law} and x in self.stated | self.abridged for x in names)
            if law and not (is_own and law[0].free.isdisjoint(bound) and "given" not in law[0].ops):
                marks.append(Term("law", *map(terms.variable, sorted(names)), *law))
        return drawn, marks, laws

    def _is_variable(self, subject: Term, mean: Mean, bound: dict[str, str]) -> bool:
        name = head_of(subject).name
        if not name or name in bound or name in self.called:
            return False
        is_usual = letter_of(name) not in _NO_VARIABLES and font_of(name) not in ("mathcal", "mathbb")
        is_seen = name in mean.body.free or looks_random(name) or letter_of(name) in _VARIABLES
        return bool(self.context.of(name).random or self.laws.get(name)) or (is_usual and is_seen)

    def _drawn(self, group: Term, mean: Mean, bound: dict[str, str]) -> list[Term]:
        r"""Authors write \sigma, \sigma_i and \sigma_1, ..., \sigma_n for the same thing."""
        whole = [*map(terms.variable, heads(group))]
        if group.op == "sequence":
            low, high = binder_of(group).condition.args[-2:]
            is_all = low is ONE and letter_of(high.name) in "nmdNT" and high.name and high.name not in bound
            return whole if is_all else [group]
        if group.op in _GROUPS:
            return [x for part in group.args for x in self._drawn(part, mean, bound)]
        indices = group.free - heads(group)
        is_dummy = all(letter_of(x) in INDEX_LETTERS for x in indices) and indices.isdisjoint(mean.body.free)
        is_dummy = is_dummy and bool(indices) and indices.isdisjoint(bound) and "+" not in group.ops
        uses = (x for x in terms.subterms(mean.body) if x.args and head_of(x) is head_of(group))
        is_alone = {*uses} == {group} and mean.body.free <= group.free
        return whole if (is_dummy and indices <= {"i", "j"}) or is_alone else [group]

    def _is_read(self, given: Sequence[Term], bound: dict[str, str]) -> bool:
        """Whether they are all events that may have a chance, or all plainly random variables."""
        kinds = {is_about_a_variable(part, self.context) for part in given}
        if kinds == {False}:
            equated = (x.free for part in given for x in terms.subterms(part) if x.op == "Eq")
            return all(bound.get(name, "sum") == "sum" for free in equated for name in free)
        found = [x for part in given for x in subjects(part)]
        return len(kinds) < 2 and all(
            self._is_plainly_random(x) and head_of(x).name not in bound for x in found
        )

    def _is_plainly_random(self, subject: Term) -> bool:
        """The w_t of a round t is, whatever its letter."""
        name = head_of(subject).name
        letter, is_script = letter_of(name), font_of(name) in ("mathcal", "mathscr")
        is_value = letter.islower() and letter.upper() in self.free  # the x of X = x
        is_iterate = subject.op in SCRIPTS and not subject.args[1].free.isdisjoint("tk")
        is_iterate = is_iterate and self.context.of(name).random is None
        is_usual = (
            letter in ("F", "G", "H") if is_script else (letter in _VARIABLES or is_iterate) and not is_value
        )
        return bool(self.context.of(name).random) or looks_random(name) or is_usual
