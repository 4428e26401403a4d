"""Variables that have one law have the same means. No claim says so, so it is said of those that occur."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import TRUE, Term
from boundkit.notation import phrases
from boundkit.notation.meaning.chance.laws import is_unnamed_law, named_law
from boundkit.notation.meaning.chance.measures import heads
from boundkit.notation.meaning.chance.spelling import Mean, alike, context_with, mean_of, places
from boundkit.notation.meaning.sorts import sort_of
from boundkit.notation.meaning.symbols import Context, Sort
from boundkit.notation.phrases import Binder, binder_of, head_of, members

_LINEAR = ("+", "neg", "*", "/")


class Draw(NamedTuple):
    """The `parts` together have the `law`, at each value of the `family`'s letter if there is one."""

    parts: tuple[Term, ...]
    law: Term
    family: Binder | None = None


def equal_means(
    wholes: Sequence[Term], facts: list[Term], context: Context
) -> tuple[list[list[Term]], Context]:
    """Each premise, and last the facts, with what follows from the laws in them for the claim's means."""
    groups = [[premise] for premise in wholes[1:]] + [facts]
    draws = [[*_draws(Term("And", *group), context)] for group in groups]
    groups = [[*map(_without_unnamed_laws, group)] for group in groups]
    if not any(draws):
        return groups, context
    means = list(dict.fromkeys(x for whole in wholes for x in _averaged(whole, context)))
    typical: dict[tuple[Term, int], list[Term]] = {}
    found: dict[Term, list[tuple[int, Term, bool]]] = defaultdict(list)
    for place, draw in ((place, draw) for place, each in enumerate(draws) for draw in each):
        key = (draw.law, len(draw.parts))
        if key not in typical:
            names = [head_of(x).name + rf"_{{\mathrm{{typical{len(typical)}}}}}" for x in draw.parts]
            typical[key] = [*map(terms.variable, names)]
            for name, part in zip(names, draw.parts, strict=True):
                symbol = alike(context, head_of(part).name, name, random=True)[name]
                context = context_with(context, {name: type(symbol)(sort_of(part, context), random=True)})
        for mean, binders in means:
            for general, statement in _equations(mean, binders, draw, typical[key], context):
                found[general].append((place, statement, draw.family is not None))
    for equations in found.values():
        for place, statement, is_family in equations:
            groups[place] += [statement] * (is_family or len(equations) > 1)
    return groups, context


def _without_unnamed_laws(statement: Term) -> Term:
    if statement.op == "And":
        return terms.conjunction(*map(_without_unnamed_laws, statement.args))
    if statement.op == "for all":
        body = _without_unnamed_laws(binder_of(statement).body)
        return TRUE if body is TRUE else binder_of(statement)._replace(body=body).phrase
    return TRUE if is_unnamed_law(statement) else statement


def _draws(statement: Term, context: Context, family: Binder | None = None) -> Iterator[Draw]:
    if statement.op == "And":
        yield from (x for part in statement.args for x in _draws(part, context, family))
    elif statement.op == "for all" and not family and len(binder_of(statement).letters) == 1:
        yield from _draws(binder_of(statement).body, context, binder_of(statement))
    elif statement.op == "identically distributed":
        for subject in (x for arg in statement.args for x in members(arg)):
            if not family or family.letters[0].name not in statement.free:
                yield from _drawn(subject, statement, None)
    elif statement.op == r"\sim" and len(statement.args) == 2:
        subject, law = statement.args
        law = law.args[0] if subject.op == "sequence" and law.op in ("**", "superscript") else law
        is_fixed = not any(context.of(x).random for x in law.free) and subject.op != "list"
        if is_fixed and not named_law(law) and not (family and family.letters[0].name in law.free):
            yield from _drawn(subject, law, family)


def _drawn(subject: Term, law: Term, family: Binder | None) -> Iterator[Draw]:
    if subject.op == "sequence" and not family:
        yield from _drawn(binder_of(subject).body, law, binder_of(subject))
    elif heads(subject) and subject.op != "sequence":
        yield Draw(subject.args if subject.op == "(,)" else (subject,), law, family)


def _averaged(whole: Term, context: Context) -> Iterator[tuple[Mean, tuple[Binder, ...]]]:
    """The means in it, and those of the terms and factors of what they hold."""

    def parts(mean: Mean, binders: tuple[Binder, ...]) -> Iterator[tuple[Mean, tuple[Binder, ...]]]:
        yield mean, binders
        if mean.op == "mean" and mean.body.op in _LINEAR:
            for arg in mean.body.args[: 1 if mean.body.op == "/" else None]:
                yield from parts(mean._replace(body=arg), binders)
        elif mean.op == "mean" and mean.body.op == "sum":
            yield from parts(mean._replace(body=binder_of(mean.body).body), (*binders, binder_of(mean.body)))

    for part, binders in places(whole):
        if part.op in phrases.MEANS and not (mean := mean_of(part)).given:
            yield from (x for x in parts(mean, binders) if sort_of(x[0].body, context) is not Sort.OTHER)


def _equations(
    mean: Mean, binders: tuple[Binder, ...], draw: Draw, typical: list[Term], context: Context
) -> Iterator[tuple[Term, Term]]:
    """The mean with the typical variable in place of a drawn one, and the statement that they are equal."""
    index, first = draw.family and draw.family.letters[0], draw.parts[0]
    uses = [x for x in terms.subterms(mean.body) if x.op == first.op and head_of(x) is head_of(first)]
    indices = dict.fromkeys(x.args[-1] for x in uses if x.args) if index else [None]
    bound = {x.name for binder in binders for x in binder.letters}
    for at in indices:
        values = {index.name: at} if index and at else {}
        changes = {terms.substitute(x, values): y for x, y in zip(draw.parts, typical, strict=True)}
        if not Term("list", *changes).free - bound <= mean.body.free | bound and len(changes) == 1:
            continue
        body = terms.replaced(mean.body, changes)
        others = body.free - Term("list", *typical).free - bound
        is_seen = not at or at.free <= mean.body.free
        if body is mean.body or not is_seen or any(context.of(x).random for x in others):
            continue
        general = mean._replace(body=body).phrase
        statement = Term("Eq", mean.phrase, general)
        guard = terms.substitute(draw.family.condition, values) if draw.family else TRUE
        if guard is not TRUE and guard not in (binder.condition for binder in binders):
            statement = Term("Implies", guard, statement)
        for binder in reversed(binders):
            if not statement.free.isdisjoint(x.name for x in binder.letters):
                statement = binder._replace(op="for all", body=statement).phrase
        yield general, statement
