"""An asserted formula as it holds at another place: for which letters, and under which hypotheses."""

from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import TRUE, Term
from boundkit.notation.meaning.symbols import Sort
from boundkit.paper.document import shapes
from boundkit.paper.document.formulas import Premise
from boundkit.paper.document.scopes import Fact, Letter, Standing, View

_NUMBERS = frozenset("dijklmnpqrstNT")  # unless they are said to be something else


def carried(fact: Fact, now: View, *, cited: bool) -> Premise | None:
    """To cite it is to say that whatever it asks in words holds here, of the same numbers."""
    then = fact.view
    guards, letters = _guards(fact, now)
    if any(guard.absurd for guard in guards):
        return None
    certain = cited or all(guard.phrase or guard in now.live for guard in guards)
    defined = {x.name for x in guards if x.standing is Standing.DEFINITION}
    general = set(fact.general)
    changed = {name for name in letters - general if then.of(name).meaning != now.of(name).meaning}
    for name in changed:
        old = then.of(name)
        if name in defined or (old.meaning and not old.particular):
            general.add(name)
            certain &= cited or not old.symbol.described
        elif now.of(name).meaning and not cited:
            return None
    # The y of "for each x there is a y" is another for another x, and x <= 1 is no law.
    latest = max((x.meaning for x in map(then.of, letters - general) if _is_chosen(x)), default=0)
    is_plain = shapes.is_plain(fact.claim)
    stuck = {x for x in general - shapes.indices(fact.claim) if is_plain or then.of(x).meaning < latest}
    certain &= cited or stuck.isdisjoint(changed)
    general -= stuck
    if cited and certain:
        general -= {x for x in general if _is_restricted(x, then.of(x), guards)}
    open_ = (x for x in guards if x not in now.live or not general.isdisjoint(x.fixed))
    stated = [x.closed for x in open_ if x.claim is not TRUE]
    whole = (x for x in sorted(general) if then.of(x).symbol.integer and now.of(x).symbol.integer is False)
    stated += [Term("is integer", terms.variable(name)) for name in whole]
    return Premise(
        fact.claim, fact.sources, frozenset(general), tuple(dict.fromkeys(stated)), certain=certain
    )


def _is_restricted(name: str, letter: Letter, guards: list[Fact]) -> bool:
    """As n is by "for even n". No other number is known to meet those words."""
    symbol = letter.symbol
    if symbol.random or not (symbol.sort is Sort.NUMBER or (symbol.sort is None and name in _NUMBERS)):
        return False
    is_limited = any(x.phrase is None and x.words and name in x.about for x in guards)
    return is_limited or (symbol.described and symbol.made_of is None and not letter.particular)


def _is_chosen(letter: Letter) -> bool:
    return letter.particular and letter.symbol.made_of is None


def _guards(fact: Fact, now: View) -> tuple[list[Fact], set[str]]:
    """The hypotheses that it stood under and that it needs here, with their letters and its own."""
    then = fact.view.live
    pending = then - now.live
    if fact.general:
        pending |= {x for x in then if not fact.general.isdisjoint(x.fixed)}
    letters, guards = set(fact.claim.free), list[Fact]()
    while new := {x for x in pending if _is_needed(x, letters, now)}:
        guards += new
        pending -= new
        letters.update(*(x.fixed for x in new))
    return sorted(guards, key=lambda x: x.clock), letters


def _is_needed(hypothesis: Fact, letters: set[str], now: View) -> bool:
    if hypothesis.standing is not Standing.DEFINITION:
        is_tied = hypothesis.claim.op != r"\in" and not letters.isdisjoint(shapes.telling(hypothesis.fixed))
        return is_tied or not hypothesis.about or not letters.isdisjoint(hypothesis.about)
    if hypothesis.name not in letters or hypothesis in now.live or hypothesis.doubted:
        return False
    if hypothesis.named and hypothesis.named.args:  # only another definition ends that of a function
        frame = shapes.frame(hypothesis.named)
        return any(
            x.named and shapes.frame(x.named) is frame and x.phrase is not hypothesis.phrase
            for x in now.live - hypothesis.view.live
        )
    # Until a name is brought in anew, it stands for what it did.
    return bool(now.of(hypothesis.name).meaning or not hypothesis.view.of(hypothesis.name).meaning)
