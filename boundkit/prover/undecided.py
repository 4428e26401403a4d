"""Why there is no certificate, on its way from a worker to a verdict."""

from boundkit.status import Cause


class Undecided(Exception):
    def __init__(self, cause: Cause, reason: object) -> None:
        super().__init__(str(reason))
        self.cause = cause

    @staticmethod
    def out_of_time(seconds: float, remark: str = "") -> Undecided:
        return Undecided(Cause.TIME_LIMIT, f"the time limit of {seconds:g} s ran out{remark}")

    @staticmethod
    def seems_false() -> Undecided:
        """A quick answer that more time would not change."""
        return Undecided(Cause.SEEMS_FALSE, "no proof was found, and it seems false at a point")

    @property
    def reply(self) -> dict[str, str]:
        return {"cause": self.cause, "reason": str(self)}
