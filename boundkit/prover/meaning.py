"""What a verdict about random variables takes its claim to mean, in words."""

from collections.abc import Collection, Iterator, Sequence

from boundkit.kernel.language import terms
from boundkit.kernel.language.claims import MEANS
from boundkit.kernel.language.elaboration import Elaboration
from boundkit.kernel.language.terms import Term
from boundkit.kernel.language.writing import write_name


def meaning(statements: list[Term], random: Sequence[str], events: Sequence[str]) -> Iterator[str]:
    """`statements` are the claim and the assumptions."""
    whole = terms.conjunction(*statements)
    parts = list(terms.subterms(whole))
    means = [part for part in parts if part.op in MEANS]
    inside = {name for mean in means for name in mean.free & whole.free}
    kinds = [
        _are(random, "random", "random"),
        _are(events, "an event", "events"),
        _are(sorted(inside.difference(random, events)), "not random", "not random"),
    ]
    yield "; ".join(filter(None, kinds))
    if written := [op.lower() for op in MEANS if op != "Probability" and op in whole.ops]:
        yield f"each {_listed(written)} written is taken to exist and be finite"
    for mean in [mean for mean in means if len(mean.args) > MEANS[mean.op]][:1]:
        *own, given = mean.args
        yield f"{mean} is the {mean.op.lower()} of {_listed([part.text for part in own])} given {given}"
    if "Normal" in whole.ops:
        yield "Normal takes the mean and the standard deviation"
    reading = Elaboration(statements, {*random, *events}, {*events})
    claim, *assumptions = (reading.varies(reading.explicit(statement)) for statement in statements)
    if claim:
        yield "the claim depends on the outcome, and is meant almost surely"
    if any(assumptions):
        yield "assumptions that depend on the outcome hold almost surely"


def _are(names: Collection[str], one: str, several: str) -> str:
    kind = f"is {one}" if len(names) == 1 else f"are {several}"
    return f"{_listed(list(map(write_name, names)))} {kind}" if names else ""


def _listed(words: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))
