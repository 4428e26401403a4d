"""The ways in which the kernel declines."""

from boundkit.kernel.language.terms import Term


class Rejected(Exception):
    """A step does not follow, or cannot be checked within the kernel's limits."""


class Unmet(Rejected):
    """A side condition was not shown. Proving `condition` first would mend the step."""

    def __init__(self, condition: Term, purpose: str) -> None:
        super().__init__(f"{purpose} needs {condition}, which was not shown")
        self.condition, self.purpose = condition, purpose


class Inconclusive(Rejected):
    """z3 ran out of work on a step."""


class NotInteger(Rejected):
    """A term was not shown to be an integer."""


class Undefined(Rejected):
    """A term certainly has no value at the point where it was evaluated."""


class Unsure(Rejected):
    """The balls were too wide to tell."""


def require(condition: bool, complaint: str) -> None:
    if not condition:
        raise Rejected(complaint)
