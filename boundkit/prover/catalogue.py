"""The certificates of the general theorems in proofs/, kept so that no search has to find them again.

`python -m boundkit.theorems.store` writes them. None is trusted: the kernel checks it at each use.
"""

import json
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).with_name("certificates")


def stored(name: str) -> dict[str, Any] | None:
    path = FOLDER / f"{name}.json"
    return json.loads(path.read_text(encoding="utf-8")) if path.is_file() else None


def store(name: str, certificate: dict[str, Any]) -> None:
    """With a line for each step, so that a change shows in a diff."""
    text = json.dumps(certificate, ensure_ascii=False).replace(' {"rule"', '\n{"rule"')
    (FOLDER / f"{name}.json").write_text(text + "\n", encoding="utf-8")


def names() -> list[str]:
    return sorted(path.stem for path in FOLDER.glob("*.json"))


def used_in(certificate: dict[str, Any]) -> list[str]:
    """The theorems that a proof takes as lemmas, less those that only they need."""
    return list(dict.fromkeys(places_in(certificate.get("steps", ())).values()))


def places_in(steps: Iterable[Mapping[str, Any]]) -> dict[int, str]:
    """Each step that takes a theorem as its lemma. Letters may be renamed, so it is known by its rules."""
    rules, found, place = [step["rule"] for step in steps], {}, 0
    while "lemma" in rules[place:]:
        place = rules.index("lemma", place) + 1
        for name, own in _rules().items():
            if rules[place : place + len(own)] == own:
                found[place - 1] = name
                place += len(own)
                break
    return found


@cache
def _rules() -> dict[str, list[str]]:
    return {name: [step["rule"] for step in (stored(name) or {})["steps"]] for name in names()}
