"""Results as plain data, which JSON can hold."""

from collections.abc import Sequence
from dataclasses import fields, is_dataclass
from typing import TYPE_CHECKING

from boundkit.learn.labels import Label

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

type Json = Label | Sequence[Json] | dict[str, Json] | None


def json_fields(record: DataclassInstance) -> dict[str, Json]:
    """Unlike `dataclasses.asdict` it makes no deep copy of each number, which is slow on k × k tables."""
    return {part.name: _as_json(getattr(record, part.name)) for part in fields(record)}


def _as_json(value: Json | DataclassInstance) -> Json:
    if isinstance(value, dict):
        return {str(key): _as_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(value) if value and isinstance(value[0], float) else [_as_json(item) for item in value]
    return json_fields(value) if is_dataclass(value) else value
