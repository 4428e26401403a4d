"""Why there is no certificate, on its way from a worker to a verdict."""

from boundkit.status import Cause


class Undecided(Exception):
    def __init__(self, cause: Cause, reason: object) -> None:
        super().__init__(str(reason))
        self.cause = cause

    @property
    def reply(self) -> dict[str, str]:
        return {"cause": self.cause, "reason": str(self)}
