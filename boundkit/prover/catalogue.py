"""The certificates of the general theorems in proofs/, kept so that no search has to find them again.

`python -m boundkit.theorems.store` writes them. None is trusted: the kernel checks it at each use.
"""

import json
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
