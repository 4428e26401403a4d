"""What only a whole question shows of its letters: which count, which are passed round, and their ranges."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import ZERO, Term
from boundkit.notation import phrases
from boundkit.notation.meaning.sorts import SCRIPTS
from boundkit.notation.meaning.symbols import Context, Sort
from boundkit.notation.phrases import DRESSINGS, INTERVALS, binder_of, head_of, letter_of

INDEX_LETTERS = frozenset("ijklmnrstdKMNT") | {"ell"}
_RADII_AND_TIMES = frozenset("rst")
_SCALES = _RADII_AND_TIMES | frozenset("dKMT")
_REAL_LETTERS = frozenset({"x", "z", r"\alpha", r"\beta", r"\gamma", r"\lambda", r"\nu"})
_COUNTED = ("range", "factorial", "binomial", "harmonic")


class Survey:
    def __init__(self, whole: Sequence[Term], context: Context) -> None:
        parts = list(phrases.parts_of(whole))
        binders = [binder_of(part) for part in parts if part.op in phrases.BINDERS]
        dressed = [part for part in parts if part.op in DRESSINGS]
        self.free = frozenset[str]().union(*(phrase.free for phrase in whole))
        self.bound = {part.args[1].name for part in parts if part.op in terms.BINDERS}
        # What stands by itself somewhere, and is not only the head of a subscript or a call.
        self.bare = {
            arg
            for part in parts
            if part.op not in phrases.PROPERTIES and part.op not in ("AsFunction", "gradient")
            for arg in part.args[part.op in DRESSINGS :]
        }
        limiting = (x for x in parts if x.op in ("range", r"\in", "Eq", "<", "<=", ">", ">="))
        self.limited = {side for part in limiting for side in part.args}
        self.exceeded = {x.name for x, op, limit in _limits(parts) if op == "<" and limit.name in self.free}
        self.layers_on_bound = {_layer(part) for part in dressed if head_of(part).name in self.bound}
        self.ranges: dict[str, set[Term]] = defaultdict(set)
        for binder in binders:
            for condition in terms.conjuncts(binder.condition):
                if condition.op in ("range", r"\in") and condition.args[0] in binder.letters:
                    self.ranges[stem_of(condition.args[0])].add(_without_letter(condition))
        self.summed_bare = {
            stem_of(letter) for binder in binders if binder.op in ("sum", "prod") for letter in binder.letters
        }
        self.twins = _twins([x for x in binders if x.op == "sum" and x.condition is terms.TRUE])
        self.integers = self._integers(parts, binders, context)
        self.real_families = {
            part.args[0]
            for part in dressed
            if part.op in SCRIPTS and not all(map(self._counts, part.args[1:]))
        }

    def is_passed_round(self, dressed: Term) -> bool:
        """Whether the g of g(x) may be a value of a bound h in h(x), so that one function must apply both."""
        return dressed.args[0] in self.bare and _layer(dressed) in self.layers_on_bound

    def _integers(self, parts: list[Term], binders: list[phrases.Binder], context: Context) -> set[str]:
        found = {name for name in self.free | self.bound if context.of(name).integer}
        counts = [arg for part in parts if part.op in _COUNTED for arg in part.args]
        counts += [part.args[0] for part in parts if part.op == "[,]" and len(part.args) == 1]
        indices = [arg for part in parts if part.op in SCRIPTS for arg in part.args[1:]]
        found |= {x.name for count in counts for x in counting_parts(count) if x.op == "variable"}
        real = (_scales(parts, indices, context) | _fractions(parts)) - found
        real |= {x.args[0].name for x in parts if x.op == "binomial"} & _REAL_LETTERS
        found |= {
            x.name
            for index in indices
            for x in whole_parts(index)
            if x.op == "variable" and letter_of(x.name) in INDEX_LETTERS and x.name.count("{") == 0
        }
        continuous = real | {part.args[0].name for part in parts if part.op == "between"}
        continuous |= {part.args[1].name for part in parts if part.op in ("derivative", "partial")}
        continuous |= {x.name for binder in binders if binder.op == "limit" for x in binder.letters}
        return {
            name
            for name in found
            if context.of(name).integer
            or not (
                name in continuous
                or context.of(name).integer is False
                or context.of(name).sort not in (None, Sort.NUMBER)
            )
        }

    def _counts(self, index: Term) -> bool:
        if index.op in ("+", "neg", "*"):
            return all(map(self._counts, index.args))
        return index.name in self.integers or (index.op == "number" and index.value.denominator == 1)


def _limits(parts: list[Term]) -> Iterator[tuple[Term, str, Term]]:
    """Each comparison and each end of an interval, with the smaller side first."""
    for part in parts:
        if part.op in terms.INEQUALITIES:
            small, large = terms.ordered(part)
            yield small, part.op.replace(">", "<"), large
        elif part.op == r"\in" and part.args[1].op in INTERVALS and len(part.args[1].args) == 2:
            element, interval = part.args
            yield interval.args[0], INTERVALS[interval.op][0], element
            yield element, INTERVALS[interval.op][1], interval.args[1]


def _fractions(parts: list[Term]) -> set[str]:
    """Nobody counts with a letter that is at most 1."""
    return {x.name for x, _, limit in _limits(parts) if limit.op == "number" and 0 < limit.value <= 1}


def _scales(parts: list[Term], indices: list[Term], context: Context) -> set[str]:
    """The subscripts that the text treats as a radius, a time or a bound, and not as a round."""
    from_zero = [(op, x.name) for limit, op, x in _limits(parts) if limit is ZERO]
    found = {name for op, name in from_zero if op == "<"}
    found |= {
        x.args[0].name for x in parts if x.op == r"\in" and x.args[1].op in INTERVALS and x.args[1].args[1:]
    }
    found &= _RADII_AND_TIMES
    if not any(index.op == "+" for index in indices):  # rounds may start at 0 too, but one follows another
        factors = {x.name for part in parts if part.op == "*" for x in part.args} & _SCALES
        defined = {name for name in _RADII_AND_TIMES if context.of(name).made_of is not None}
        found |= factors & defined.union(name for _, name in from_zero)
    return found


def _twins(sums: list[phrases.Binder]) -> dict[str, str]:
    """Of letters with no range: the d for e, if d is a subscript of each letter that e is one of."""
    families: dict[str, set[Term]] = defaultdict(set)
    for binder in sums:
        for part in terms.subterms(binder.body):
            if part.op == "subscript" and len(part.args) == 2 and part.args[1] in binder.letters:
                families[stem_of(part.args[1])].add(part.args[0])
    return {x: min(y for y in families if own <= families[y]) for x, own in families.items()}


def stem_of(letter: Term) -> str:
    """x and x' run over the same things."""
    return letter.name.rstrip("'")


def whole_parts(count: Term) -> Iterator[Term]:
    """What must be an integer for a count such as 2**k - 1 or n/2 to be one; not the x of floor(x)."""
    if count.op in ("+", "neg", "*", "**") or (count.op == "/" and count.args[1].op == "number"):
        for arg in count.args:
            yield from whole_parts(arg)
    elif count.op != "number":
        yield count


def counting_parts(count: Term) -> list[Term]:
    """Those of its `whole_parts` that the count shows to be integers; not the ε of εn or the α of n**α."""
    products = ({*whole_parts(part)} for part in terms.subterms(count) if part.op in ("*", "**"))
    shares = {x for factors in products if len(factors) > 1 for x in factors if not is_count_letter(x)}
    return [x for x in whole_parts(count) if x not in shares]


def is_count_letter(part: Term) -> bool:
    return letter_of(head_of(part).name) in INDEX_LETTERS - _RADII_AND_TIMES


def _layer(dressed: Term) -> tuple[str, int]:
    return dressed.op, len(dressed.args)


def _without_letter(condition: Term) -> Term:
    return Term(condition.op, *condition.args[1:])
