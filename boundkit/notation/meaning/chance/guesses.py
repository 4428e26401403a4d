"""Which letters vary under a measure. In doubt they do, since a constant is a special case."""

import re
from collections import defaultdict
from collections.abc import Sequence, Set

from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import Term
from boundkit.notation import phrases
from boundkit.notation.meaning.chance import measures
from boundkit.notation.meaning.chance.laws import random_subjects
from boundkit.notation.meaning.chance.measures import PLAIN, drawn_by, letters, measure_of, outside_means
from boundkit.notation.meaning.chance.spelling import explicit, looks_random, mean_of
from boundkit.notation.meaning.sorts import CALLS, SCRIPTS
from boundkit.notation.meaning.symbols import Context, Sort
from boundkit.notation.phrases import binder_of, font_of, head_of, letter_of


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_SIZES = _words("n m d")
_COUNTS = _SIZES | _words("i j k l t ell K N T")
_PARAMETERS = (_COUNTS - _words("K N T")) | _words(
    "a b c p q r s alpha beta gamma delta epsilon varepsilon eta kappa lambda mu nu rho sigma theta"
)
_RATES = _words("t alpha beta gamma eta lambda mu")  # as in exp(lambda*(X - mu))
_BOUNDS = _words("B C D G K L M R")
_HYPOTHESES = _words("f h u v w")
_NOISE = _words("sigma epsilon varepsilon xi")  # drawn afresh, so that nothing else depends on it
_DATA = _NOISE | _words("x y z S")
_STARRED = re.compile(r"[_^]\{(?:\*|\\star|\\ast)\}$")
_ESTIMATE = re.compile(r"\\(?:wide)?(?:hat|tilde)|\\bar|\\overline")


def sources(value: Term) -> frozenset[str]:
    """The letters through which a phrase may be random: not those of a plain mean."""
    (phrase,), context = explicit([value], Context())
    phrase = measures.Measures([phrase], context).given_to(phrase, {})
    given = (mean_of(x).given for x in terms.subterms(phrase) if x.op in phrases.MEANS)
    return letters(phrase, lambda of: of is PLAIN).union(*(x.free for parts in given for x in parts))


def is_steady(value: Term, context: Context, bound: Set[str] = frozenset()) -> bool:
    """Whether, by its letters alone, it may be taken for a number that is not random."""

    scripted = (head_of(x).name for x in terms.subterms(value) if x.op in SCRIPTS)
    noise = {name for name in scripted if letter_of(name) in _NOISE}

    def is_fixed(name: str) -> bool:
        said = context.of(name)
        is_usual = letter_of(name) in _PARAMETERS | _COUNTS or said.made_of is not None
        is_usual = is_usual and not _is_suspect(name, context) and name not in noise
        return not said.random and (name in bound or _is_surely_fixed(name, context) or is_usual)

    return all(map(is_fixed, sources(value)))


def is_sure(premise: Term, context: Context) -> bool:
    """Whether it holds at all outcomes, so that it may be averaged."""
    if not any(context.of(name).conditioned for name in premise.free):
        return True
    return all(
        not context.of(name).conditioned or is_steady(terms.variable(name), context)
        for name in sources(premise)
    )


def _is_surely_fixed(name: str, context: Context) -> bool:
    said = context.of(name)
    if said.random is not None or said.made_of is None:
        return said.random is False or (font_of(name) == "mathbb" and not said.random)
    return not _unsettled(name, context, _SIZES)


def _unsettled(name: str, context: Context, usual: Set[str]) -> list[str]:
    """The letters of its definition that are not known to be fixed, other than `usual` ones."""
    said = {x: context.of(x) for x in context.of(name).made_of or () if x != name}
    return [
        x
        for x, symbol in said.items()
        if symbol.random
        or (
            not (symbol.random is False or symbol.made_of is not None or font_of(x) == "mathbb")
            and (letter_of(x) not in usual or _is_suspect(x, context))
        )
    ]


def _is_suspect(name: str, context: Context) -> bool:
    """Whether its looks, its definition or words that were not read may make it depend on chance."""
    said = context.of(name)
    is_described = said.described and letter_of(name) not in _SIZES
    is_derived = _unsettled(name, context, (_PARAMETERS | _COUNTS | _BOUNDS) - _NOISE)
    return bool(said.random or _ESTIMATE.match(name) or is_described or is_derived)


def _is_optimum(name: str, context: Context) -> bool:
    """As x^* is, if nothing ties it to more than one plain function. The best in hindsight may be random."""
    said = context.of(name)
    if not (_STARRED.search(name) and letter_of(name).islower()) or _ESTIMATE.match(name):
        return False
    behind = {x for x in said.tied_to | (said.made_of or set()) if font_of(x) not in ("mathbb", "mathcal")}
    is_plain = all(
        x in ("f", "F", "d") and not (context.of(x).random or context.of(x).made_of) for x in behind
    )
    return is_plain and bool(behind or not (said.described or said.made_of))


class Guesses:
    """`wholes` are a claim and its premises, whose means have their measures."""

    def __init__(self, wholes: Sequence[Term], context: Context) -> None:
        self.wholes, self.context = wholes, context
        self.parts = list(phrases.parts_of(wholes))
        self.free = frozenset[str]().union(*(whole.free for whole in wholes))
        self.means: dict[Term, list[Term]] = defaultdict(list)
        for part in self.parts:
            if part.op in phrases.MEANS:
                self.means[measure_of(part)].append(part)
        self.with_laws = frozenset[str]().union(*(random_subjects(x, context) for x in self.parts))
        conditions = (x for mean in self.means[PLAIN] for x in mean_of(mean).given)
        self.known = self.with_laws.union(
            (x for x in self.free if context.of(x).random or context.of(x).sort is Sort.EVENT),
            *map(drawn_by, self.means),
            *(measures.heads(x) for x in conditions if measures.is_about_a_variable(x, context)),
        )
        self.fixed = {x for x in self.free - self.known if _is_surely_fixed(x, context)}
        self.scripted = {head_of(x).name for x in self.parts if x.op in SCRIPTS}
        self._varying: dict[Term, frozenset[str]] = {}

    def varying(self, of: Term) -> frozenset[str]:
        if of not in self._varying:
            self._varying[of] = self._guess(of)
        return self._varying[of]

    def _guess(self, of: Term) -> frozenset[str]:
        insides = [letters(mean.args[1]) & self.free for mean in self.means.get(of, ())]
        drawn = drawn_by(of)
        fixed = self.fixed | self._presumed(of, insides)
        found = set(drawn) if drawn else set(self.known)
        for inside in insides:
            found |= inside - fixed
        for inside in insides:  # nobody takes the mean of a constant
            if found.isdisjoint(inside) and not drawn:
                found |= inside - self.fixed - self._counts() or inside - self.fixed
        exposed = [(x, _exposed(x, of) | _conditions(x, of)) for x in self.wholes[1:]]
        for premise, names in exposed * len(exposed):  # after X <= Y, Y may be as random as X is
            if not found.isdisjoint(names) and premise.op != r"\sim":
                found |= (names - fixed) | (_defined(premise) - self.fixed)
        return frozenset(found)

    def _presumed(self, of: Term, insides: list[frozenset[str]]) -> set[str]:
        """The letters that their use shows to be fixed."""
        context, drawn = self.context, drawn_by(of)
        inside = frozenset[str]().union(*insides)
        holding = [x for x in self.wholes if of in terms.subterms(x)]
        outside = frozenset[str]().union(*map(outside_means, [self.wholes[0], *holding]))
        is_declared = any(context.of(x).declared and context.of(x).random for x in self.free)
        is_clear = bool(self.known) or any(letter_of(x) not in _PARAMETERS for x in inside)
        found, limited = self._counts(), self._limited()
        for name in self.free:
            letter = letter_of(name)
            is_noise = letter in _NOISE and (name in self.scripted or context.of(name).sort is Sort.VECTOR)
            is_limited = (name in limited or letter in _RATES) and name not in self.scripted
            if (letter in _PARAMETERS or context.of(name).made_of is not None) and not is_noise:
                is_shown = is_clear and (name in outside or is_limited or name not in inside)
            else:
                is_shown = letter in _BOUNDS and (
                    name not in inside or (name in outside and bool(self.known))
                )
            is_level = letter.islower() and is_limited and name in outside and bool(self.known)
            if is_shown or is_level or (is_declared and not looks_random(name)):
                found.add(name)
        found = {x for x in found - self.known if not _is_suspect(x, context)} | self._functions()
        found |= {x for x in self.free - self.known - self.scripted if _is_optimum(x, context)}
        found |= {x for x in self._ranges() - self.known if self._is_settled(x, inside)}
        if drawn & inside:
            is_noise = all(letter_of(x) in _NOISE for x in drawn)
            apart = frozenset[str]().union(*(_exposed(x, of) for x in holding), *map(drawn_by, self.means))
            found |= {x for x in self.free if self._is_apart(x, drawn, is_noise=is_noise, is_seen=x in apart)}
        return found - drawn

    def _is_apart(self, name: str, drawn: Set[str], *, is_noise: bool, is_seen: bool) -> bool:
        """Whether it does not hide a dependence on letters that a subscript names, and that are seen."""
        said = self.context.of(name)
        if said.made_of is not None:
            return said.made_of.isdisjoint(drawn) and (is_noise or is_seen)
        if not said.tied_to.isdisjoint(drawn):
            return False
        is_data = said.random or letter_of(name) in _DATA or name in self.known
        if _ESTIMATE.match(name) or (said.described and not (is_noise or is_data)):
            return False
        is_usual = letter_of(name) in _PARAMETERS | _BOUNDS | _HYPOTHESES and not is_data
        return is_seen or is_usual or (is_noise and not looks_random(name))

    def _is_settled(self, group: str, inside: Set[str]) -> bool:
        """Whether nothing that is random here goes into a set."""
        parts = self.context.of(group).made_of or frozenset[str]()
        is_drawn = any(x in self.known or looks_random(x) for x in parts & (inside | self.known))
        return not (is_drawn or _ESTIMATE.match(group) or group == "S")

    def _counts(self) -> set[str]:
        counted = [x.args[1:] for x in self.parts if x.op in (*SCRIPTS, "range")]
        counted += [x.args for x in self.parts if x.op == "[,]" and len(x.args) == 1]
        used = Term("list", *(x for args in counted for x in args)).free
        return {x for x in self.free if letter_of(x) in (_COUNTS if x in used else _SIZES)}

    def _ranges(self) -> set[str]:
        """The sets that are in a script font or that a supremum runs over, and those outside means too."""
        found, outside = {x for x in self.free if font_of(x) == "mathcal"}, outside_means(self.wholes[0])
        for part in self.parts:
            conditions = terms.conjuncts(binder_of(part).condition) if part.op in phrases.BINDERS else [part]
            for name in (head_of(x.args[1]).name for x in conditions if x.op in (r"\in", r"\notin")):
                is_class = part.op in phrases.BINDERS and part.op not in ("sum", "prod")
                if is_class or name in outside or name[1:2].isupper():
                    found.add(name)
        return found

    def _limited(self) -> set[str]:
        """The letters that a premise compares with a numeral."""
        stated = (x for premise in self.wholes[1:] for x in terms.conjuncts(premise))
        return {
            name for x in stated if x.op in (*terms.RELATIONS, r"\in") and len(x.free) == 1 for name in x.free
        }

    def _functions(self) -> set[str]:
        """Those that show what is random in them, or that have a property."""

        def is_random(name: str) -> bool:
            return name in self.known or looks_random(name) or (letter_of(name) in "xyz" and name in inside)

        means = [mean for found in self.means.values() for mean in found]
        inside = Term("list", *means).free
        calls = (x for x in phrases.parts_of(means) if x.op in CALLS)
        heads = [head_of(x) for x in calls if any(map(is_random, Term("list", *x.args[1:]).free))]
        found = {(x.args[0] if x.op == "gradient" else x).name for x in heads}  # f_t may be a sampled loss
        found |= {head_of(x.args[0]).name for x in self.parts if x.op in phrases.PROPERTIES and x.args}
        found |= {head_of(x.args[1]).name for x in self.parts if x.op == r"\sim" and x.args[1:]}
        return {
            name
            for name in found - self.known
            if not (_ESTIMATE.match(name) or looks_random(name))
            and not any(map(is_random, self.context.of(name).made_of or ()))
        }


def _exposed(phrase: Term, of: Term) -> frozenset[str]:
    """Its letters outside the means of one measure."""
    return letters(phrase, lambda other: other is of)


def _conditions(premise: Term, of: Term) -> frozenset[str]:
    """The letters through which the means of one measure are random themselves."""
    means = (mean_of(x) for x in terms.subterms(premise) if x.op in phrases.MEANS and measure_of(x) is of)
    given = (x for mean in means for x in mean.given if x.op not in phrases.STATEMENTS)
    return frozenset[str]().union(*map(measures.heads, given))


def _defined(premise: Term) -> set[str]:
    while premise.op == "for all":
        premise = binder_of(premise).body
    subject = premise.args[0] if premise.op == "Eq" else premise
    return (
        {head_of(subject).name} - {""} if not any(x.op in CALLS for x in terms.subterms(subject)) else set()
    )
