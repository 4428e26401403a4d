"""A trial's law, as the tables of a certificate."""

from collections import defaultdict
from typing import Any

from flint import fmpq

from boundkit.kernel.language import terms
from boundkit.kernel.language.writing import write_name
from boundkit.prover.tactics.points.completion import tidied
from boundkit.prover.tactics.probability.examples.grounding import Ground
from boundkit.prover.tactics.probability.examples.trials import Trial

type Table = dict[str, Any]


def tables_of(trial: Trial, fixed: terms.Values) -> list[Table]:
    ground, tables = trial.layout.ground, list[Table]()

    def key(name: str) -> str:
        return name if name in ground.entries else write_name(name)

    for names in _dependent(trial):
        if names[0] in ground.infinite:
            law = terms.rebuild(terms.substitute(ground.laws[names[0]], fixed), tidied)
            tables.append({"of": key(names[0]), "law": law.text})
            continue
        sources, columns = trial.joint([ground.roots.get(name, terms.variable(name)) for name in names])
        masses: dict[tuple[fmpq, ...], fmpq] = defaultdict(fmpq)
        for chance, *row in zip(trial.chances(sources), *columns, strict=True):
            masses[tuple(row)] += chance
        rows = sorted(masses)
        values = {key(name): [str(row[place]) for row in rows] for place, name in enumerate(names)}
        tables.append({"chances": [str(masses[row]) for row in rows], "values": values})
    entries = [name for name in _random(ground) if name in ground.entries]
    for family in sorted({*map(ground.family, entries)}):
        tables = _with_one_for_all(tables, {x for x in entries if ground.family(x) == family}, family)
    return tables


def constant(key: str) -> Table:
    return {"chances": ["1"], "values": {key: ["0"]}}


def keys_of(table: Table) -> list[str]:
    return [table["of"]] if "of" in table else list(table["values"])


def _random(ground: Ground) -> list[str]:
    return [*ground.drawn, *(name for name in ground.roots if ground.family(name) in ground.random)]


def _dependent(trial: Trial) -> list[list[str]]:
    """The variables, in groups that share no source. A constant depends on none."""
    groups: list[tuple[set[int], list[str]]] = []
    for name in _random(ground := trial.layout.ground):
        own, values, _ = trial.column(ground.roots.get(name, terms.variable(name)))
        sources = set(own) if any(value != values[0] for value in values) else set()
        joined = [group for group in groups if not sources.isdisjoint(group[0])]
        groups = [group for group in groups if group not in joined]
        groups.append((sources.union(*(s for s, _ in joined)), [*(x for _, xs in joined for x in xs), name]))
    return sorted(sorted(names) for _, names in groups)


def _with_one_for_all(tables: list[Table], entries: set[str], family: str) -> list[Table]:
    """One table for a family whose entries are independent and alike."""
    own = [table for table in tables if not entries.isdisjoint(keys_of(table))]
    key = f"{write_name(family)}[...]"
    renamed = [
        table | ({"of": key} if "of" in table else {"values": {key: next(iter(table["values"].values()))}})
        for table in own
    ]
    if any(len(keys_of(table)) > 1 for table in own) or any(table != renamed[0] for table in renamed):
        return tables
    return [*(table for table in tables if table not in own), renamed[0]]
