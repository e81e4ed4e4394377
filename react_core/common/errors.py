"""Errors whose message is meant for the user: one line, with the cause and the cure."""

import re

from react_core.common.language import _


class LabError(Exception):
    """Bad input, or something that the user has to put right."""


class NotAllowed(LabError):
    """The person who asked may not do this."""


class Outage(LabError):
    """A service failed. This is never shown to a model and never scored."""

    def __init__(self, message: str, *, passing: bool = False, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.passing = passing
        self.retry_after = retry_after


class WikiOutage(Outage):
    """The live wiki failed, so the offline one is worth offering."""


class ShopOutage(Outage):
    """A WebShop server failed."""


class StaleGoal(Outage):
    """A WebShop server has another instruction than the run's, so it cannot score the run."""


class RunOutage(Outage):
    """It concerns one run, such as a prompt that is too long, so the rest of a batch goes on."""


class OverBudget(Outage):
    """A cap on calls or cost has been reached."""


class StoreError(LabError):
    """The database cannot be read or written."""


class Cancelled(Exception):
    """The user stopped the work."""


def one_line(text: object, limit: int = 300) -> str:
    line = " ".join(str(text)[: limit * 4].split())
    return line if len(line) <= limit else line[: limit - 1] + "…"


def seconds_in(retry_after: str | None) -> float | None:
    """The wait that a Retry-After header asks for, when it gives one in seconds."""
    return float(retry_after) if retry_after and re.fullmatch(r"\d{1,9}(\.\d+)?", retry_after) else None


def explain(error: BaseException) -> str | None:
    """The message for a failure that is not a bug of ours; None for one that is."""
    if isinstance(error, LabError):
        return str(error)
    if isinstance(error, OSError):
        place = f" ({error.filename})" if error.filename else ""
        cause = f"{error.strerror or one_line(error)}{place}"
        return _("{cause}. Check the path, its permissions and the free disk space.", cause=cause)
    return None
