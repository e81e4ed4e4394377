"""Reads a rejected action for what it most likely meant. The loop itself never guesses like this."""

# not translated: the whole file is of actions' names.

import re
from collections.abc import Sequence

from rapidfuzz import fuzz

from react_core.envs.scene import intended_choice
from react_core.trace import Step

_SYNONYMS = {"find": "Search", "wikipedia": "Search", "query": "Search", "answer": "Finish", "finalanswer": "Finish"}
_BRACKETED = re.compile(r"([A-Za-z][A-Za-z_-]{1,23})[ :]{0,3}(?:\[([^\[\]\n]{1,300})\]?|\(([^()\n]{1,300})\))")
_BARE = re.compile(r"\W{0,8}(final answer|look up|[A-Za-z_-]{2,24})(?: for)?[ :=-]{1,4}([^\n]{1,300})", re.IGNORECASE)
_STATED = re.compile(r"\banswer is:? ([^\n]{1,100}?)(?:\.\s|\.?$)", re.IGNORECASE | re.MULTILINE)
_LONGEST = 5000


def _meant(name: str, known: Sequence[str]) -> str | None:
    plain = re.sub(r"[ _-]", "", name).lower()
    if _SYNONYMS.get(plain) in known:
        return _SYNONYMS[plain]
    score, closest = max((fuzz.ratio(plain, each.lower()), each) for each in known)
    return closest if score >= 75 else None


def read_tolerantly(text: str, actions: Sequence[str]) -> str | None:
    text, known = text[:_LONGEST], (*actions, "Finish")
    found = [(match[1], match[2] or match[3]) for match in _BRACKETED.finditer(text)]
    if bare := _BARE.match(text):
        found.append((bare[1], bare[2].rstrip(". ")))
    found += [("Finish", match[1]) for match in _STATED.finditer(text)]
    for name, argument in found:
        if (meant := _meant(name, known)) and (argument := argument.strip(" \"'`*")):
            return f"{meant}[{argument}]"
    return None


def tolerant_reading(step: Step, actions: Sequence[str]) -> tuple[int, str] | None:
    """The first rejected call of a turn that can be read after all, and its action."""
    for number, call in enumerate(step.tool_calls):
        if call.rejected:
            # A rejected action leaves the state, and so the admissible actions, as they were.
            if choice := intended_choice(call.action, (step.state or {}).get("choices", ())):
                return number, choice
            if any(" " in action for action in actions):
                continue  # Commands of several words have no form with brackets.
            for text in (call.action, *(made.reply.text for made in step.calls)):
                if (action := read_tolerantly(text, actions)) and action != call.action:
                    return number, action
    return None
