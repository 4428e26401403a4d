"""What `boundkit latex` exports: results, established afresh, each with the bounds that it is about."""

from collections.abc import Sequence
from dataclasses import dataclass

from boundkit.bounds import catalogue
from boundkit.formats.latex import layout
from boundkit.formats.latex.export import latex
from boundkit.formats.latex.reports import result_report
from boundkit.theorems.result_files import as_id, result_ids, verify


@dataclass(frozen=True)
class Collection:
    parts: dict[str, str]  # LaTeX by result id or name of bound
    as_expected: bool

    def source(self, *, standalone: bool) -> str:
        body = layout.joined(self.parts.values())
        return layout.document(body, "Error bounds for multiclass classifiers") if standalone else body + "\n"


def collect(targets: Sequence[str]) -> Collection:
    """With no targets, every result and then the rest of the catalogue."""
    bounds, ids = {as_id(name): bound for name, bound in catalogue().items()}, result_ids()
    lone = [as_id(target) for target in targets if as_id(target) in bounds and as_id(target) not in ids]
    named = [target for target in targets if as_id(target) not in lone] if targets else ids
    results = list(verify(*named)) if named else []
    parts, left = {}, dict(bounds)
    for result in results:
        own = [name for name in left if f"{name}-".startswith(f"{result.id}-")] if result.id in ids else []
        parts[result.id] = result_report(result, latex([left.pop(name) for name in own]))
    if not targets:
        parts["catalogue"] = layout.joined(
            [layout.heading("Further bounds", "section"), latex(list(left.values()))]
        )
    parts |= {name: latex(bounds[name]) for name in lone}
    return Collection(parts, all(claim.as_expected for result in results for claim in result.claims))
