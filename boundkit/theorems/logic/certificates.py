"""Proofs as the kernel's lemmas, and a theorem's certificate. Only the kernel's check of these is trusted."""

import itertools
import json
import re
import threading
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cache
from types import MappingProxyType
from typing import NamedTuple

from boundkit.kernel import certificate
from boundkit.kernel.faults import Rejected
from boundkit.kernel.language import terms
from boundkit.kernel.language.operators import OPERATORS, WORDS
from boundkit.kernel.language.terms import Lambda, Term
from boundkit.kernel.library import Library
from boundkit.theorems.logic.terms import integer_names, shown_name

Step = Mapping[str, object]
Values = Mapping[str, Term | Lambda]
DEFINED, CONGRUENCE, SPLIT = ({"rule": rule} for rule in ("defined", "congruence", "split"))

# Every lemma and definition of this process, and the data from which the kernel accepted each.
_library, _ONE_AT_A_TIME = Library(), threading.Lock()
_lemmas: dict[int, certificate.Data] = {}
_definitions: dict[str, certificate.Data] = {}


class Use(NamedTuple):
    """The step that makes a lemma's claim, at some values, a fact."""

    lemma: int
    values: Values = MappingProxyType({})

    @property
    def assumptions(self) -> list[Term]:
        """What must be facts before the step."""
        return [
            terms.substitute(part, self.values, fold=True) for part in _library.lemmas[self.lemma].assumed
        ]


def define(function: Lambda) -> None:
    integers = sorted(integer_names(function.free | {function.head.name}))
    _definitions[function.head.name] = data = {
        "function": function.head,
        "value": function.body,
        "integers": integers,
    }
    certificate.add_definition(_library, data)


def add(lemma: certificate.Data) -> int:
    with _ONE_AT_A_TIME:
        _lemmas[number := certificate.add_lemma(_library, lemma)] = lemma
    return number


def prove(claim: Term, hypotheses: Sequence[Term], steps: Sequence[Step | Use]) -> int:
    """The number of a new lemma. Raises `Rejected` unless the kernel accepts the steps."""
    return add(_argument(claim, hypotheses, steps))


def _argument(claim: Term, hypotheses: Sequence[Term], steps: Sequence[Step | Use]) -> dict[str, object]:
    """With the definitions that only the proof needs, and all the names that are integers."""
    stated, used = [claim, *hypotheses], list[Term]()
    names = set().union(*(statement.free for statement in stated))
    for use in (step for step in steps if isinstance(step, Use)):
        general = _library.lemmas[use.lemma]
        bodies = [value.body if isinstance(value, Lambda) else value for value in use.values.values()]
        used += [general.claim, *general.assumed, *bodies]
        names |= {
            name for part in (general.claim, *general.assumed) for name in part.free if name not in use.values
        }
        names.update(*(value.free for value in use.values.values()))
    own = _library.definitions_for(stated)
    others = [name for name in _library.definitions_for(used) if name not in own]
    integers = integer_names(names).union(*(_library.definitions[name].integers for name in own + others))
    written = [*({"rule": "define", "name": name} for name in others), DEFINED, *map(_written, steps)]
    return {"claim": claim, "assuming": list(hypotheses), "integers": sorted(integers), "steps": written}


def _written(step: Step | Use) -> Step:
    if not isinstance(step, Use):
        return step
    pairs = (
        value if isinstance(value, Lambda) else (terms.variable(x), value) for x, value in step.values.items()
    )
    return {"rule": "use", "lemma": step.lemma, "values": dict(pairs)}


def conclude(
    claim: Term, hypotheses: Sequence[Term], use: Use
) -> tuple[certificate.Data, certificate.Checked]:
    """The last part of a certificate, and the kernel's verdict on it."""
    proved: dict[str, object] = {"verdict": "proved", "point": None, "point_steps": []}
    data = _argument(claim, hypotheses, [use, CONGRUENCE]) | proved
    return data, certificate.conclude(_library, data)


def lemmas_behind(data: certificate.Data) -> dict[int, certificate.Data]:
    """In an order that does not depend on what else this process has proved, as their numbers do."""
    found, waiting = {}, [data]
    while waiting:
        for step in waiting.pop()["steps"]:
            if step["rule"] == "use" and step["lemma"] not in found:
                found[step["lemma"]] = _lemmas[step["lemma"]]
                waiting.append(found[step["lemma"]])
    return found


def with_usual_operators(term: Term) -> Term:
    """With /, log and sqrt, which the logic has extended to all numbers."""
    if term.op == "*" and any(arg.op == "inverse_or_0" for arg in term.args):
        whole = with_usual_operators(term.args[0])
        for arg in term.args[1:]:
            if arg.op != "inverse_or_0":
                whole = terms.folded("*", whole, with_usual_operators(arg))
            elif whole.op == arg.args[0].op == "number" and arg.args[0].value:
                whole = terms.number(whole.value / arg.args[0].value)
            else:
                whole = Term("/", whole, with_usual_operators(arg.args[0]))
        return whole
    term = terms.rebuild(term, with_usual_operators)
    return (
        Term(OPERATORS[term.op].extends, *term.args)
        if term.op in OPERATORS and OPERATORS[term.op].extends
        else term
    )


def export(claim: Term, hypotheses: Sequence[Term], use: Use) -> dict[str, object]:
    """A certificate that stands alone. Its claim has the usual operators, if it is seen to be defined."""
    data, _ = conclude(claim, hypotheses, use)
    # Beside hypotheses with sums, the kernel is slow to look for that, and seldom sees it.
    if (usual := with_usual_operators(claim)) is not claim and not any("Sum" in h.ops for h in hypotheses):
        with suppress(Rejected):
            data, _ = conclude(usual, hypotheses, use)
    lemmas = dict(sorted(lemmas_behind(data).items()))
    mentioned = list(_terms_in([data["claim"], data["assuming"], data["steps"], *reversed(lemmas.values())]))
    definitions = [_definitions[name] for name in _library.definitions_for(mentioned)]
    uses = [use for term in (*mentioned, *_terms_in(definitions)) for use in sorted(term.symbols)]
    by_prover = json.dumps([lemma for lemma in lemmas.values() if isinstance(lemma["claim"], str)])
    names = _plain_names(dict(uses), set(re.findall(r"\w+", by_prover)))
    numbers = {old: new for new, old in enumerate(lemmas)}
    library = {
        "functions": sorted({names[name] for name, (op, *_) in uses if op == "call"}),
        "predicates": sorted({names[name] for name, (op, *_) in uses if op == "predicate"}),
    }
    whole = dict(data) | {"definitions": definitions, "lemmas": list(lemmas.values())}
    return {"format": certificate.FORMAT, "version": 2, **library, **_as_json(whole, names, numbers)}


def _terms_in(data: object) -> Iterable[Term]:
    if isinstance(data, Term):
        yield data
    elif isinstance(data, dict | list):
        for part in itertools.chain(data, data.values()) if isinstance(data, dict) else data:
            yield from _terms_in(part)


def _plain_names(uses: Mapping[str, tuple[str, int, int]], in_texts: set[str]) -> dict[str, str]:
    """Each symbol by the name that its author gave it, with a number if an earlier symbol has that.

    A variable keeps its primes, since the kernel adds them where it renames an index.
    """
    stems: dict[str, str] = {}
    for name, (op, *_) in uses.items():
        if (stem := name.rstrip("'")) not in stems:
            wanted = re.sub(r"\W", "_", shown_name(stem))
            taken = {
                *stems.values(),
                *WORDS,
                *(in_texts if op != "variable" or re.fullmatch(r"x\d+", wanted) else ()),
            }
            options = itertools.chain([wanted], (f"{wanted}_{count}" for count in itertools.count(2)))
            stems[stem] = stem if shown_name(stem) == stem else next(x for x in options if x not in taken)
    return {name: stems[name.rstrip("'")] + name[len(name.rstrip("'")) :] for name in uses}


def _as_json(
    data: certificate.Data, names: Mapping[str, str], numbers: Mapping[int, int]
) -> dict[str, object]:
    """With the symbols renamed and the lemmas renumbered."""

    @cache
    def renamed(term: Term) -> Term:
        if not term.name:
            return terms.rebuild(term, renamed)
        return Term(term.op, *map(renamed, term.args), name=names[term.name], indices=term.indices)

    def written(part: object, field: object = "") -> object:
        if isinstance(part, Term):
            return renamed(part).source
        if isinstance(part, dict):
            return {written(key): written(value, key) for key, value in part.items()}
        if isinstance(part, list):
            return [written(item, field) for item in part]
        if isinstance(part, str) and field in ("integers", "name"):
            return names.get(part, part)
        return numbers[part] if field == "lemma" and isinstance(part, int) else part

    return {key: written(value, key) for key, value in data.items()}
