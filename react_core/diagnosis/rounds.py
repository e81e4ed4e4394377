"""Reads a cell as the first release stored it: a screening round, then a fresh one that Fisher's test was run on."""

from math import comb
from typing import Any

_ARMS = ("repair", "control", "placebo")


def _asks_no_model(trials: list[dict[str, Any]]) -> bool:
    return bool(trials) and not any(trial["calls"] for trial in trials)


def _fisher(fresh: dict[str, Any], ahead: str, behind: str) -> float:
    n, arms = fresh["samples"], (fresh[name]["trials"] for name in (ahead, behind))
    high, low = (round(n * sum(trial["right"] for trial in arm) / max(len(arm), 1)) for arm in arms)
    ways = sum(comb(n, k) * comb(n, high + low - k) for k in range(high, min(n, high + low) + 1))
    return ways / comb(2 * n, high + low)


def from_rounds(cell: dict[str, Any]) -> dict[str, Any]:
    arms, fresh = {name: list(cell["screen"][name]["trials"]) for name in _ARMS}, cell.get("fresh")
    p = 1.0
    if fresh:
        for name, trials in arms.items():
            trials += [] if _asks_no_model(trials) else fresh[name]["trials"]
        pairs = [("repair", name) for name in _ARMS[1:] if fresh[name]["trials"]]
        pairs = [("control", "repair")] if cell["repair"]["kind"] == "corrupt" else pairs
        p = max((_fisher(fresh, *pair) for pair in pairs), default=p)
    return {"repair": cell["repair"], "arms": {name: {"trials": arms[name]} for name in arms}, "fixed_p": p}
