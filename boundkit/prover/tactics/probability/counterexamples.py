"""Points with a law for the random variables."""

from collections.abc import Iterator, Set
from typing import Any

from boundkit.kernel.goals import Goal


def candidates(
    goal: Goal, random: Set[str], events: Set[str], thorough: bool
) -> Iterator[tuple[dict[str, str], list[dict[str, Any]]]]:
    """A certificate's `point` and `law`, at which the assumptions seem to hold and the claim to fail."""
    return iter(())
