"""Signs that a thought or an observation may be false. They only order the forks, which decide."""

import re
from collections.abc import Sequence

from react_core.analysis.signs import holds, key_words, words
from react_core.common.errors import one_line
from react_core.common.language import english
from react_core.trace import Fact, Run

_NAME = re.compile(r"(?<=[^.!?:\s]\s)[A-ZÀ-Þ][^\W\d]{2,}|\d{3,}")
"""A capital that does not open a sentence, or a number too long to be a count."""
_STEM = 4
"""Letters that have to match, so that Norwegian is founded on Norway."""


def _absent(text: str, known: str) -> list[str]:
    """The names and numbers in the text that `known` lacks."""
    stems = {word[:_STEM] for word in words(known)}
    return list(dict.fromkeys(name for name in _NAME.findall(text) if words(name)[0][:_STEM] not in stems))


def unfounded(run: Run, turn: int) -> str:
    """What the turn's thought brings in from nowhere. A supporting fact that it recalls is no fault."""
    step, question = run.steps[turn - 1], run.question
    if any(change.field == "thought" for change in step.changes):
        return english("This thought was edited.")
    read = (f"{each.thought} {call.observation or ''}" for each in run.steps[: turn - 1] for call in each.tool_calls)
    known = [question.text, *question.golds, *(f"{fact.title} {fact.sentence}" for fact in question.facts), *read]
    names = _absent(step.thought, " ".join([*known, *(call.name for call in step.tool_calls)]))
    return english("Nothing that it had read mentions {names}.", names=one_line(", ".join(names), 60)) if names else ""


def departure(run: Run, observation: str, facts: Sequence[Fact], paragraph: str) -> str:
    """How an observation of a supporting page departs from that page's known paragraph."""
    answer = run.answer or ""
    if holds(observation, answer) and not holds(f"{paragraph} {run.question.text}", answer):
        return english(
            "It holds the wrong answer “{answer}”, and the known page does not.", answer=one_line(answer, 60)
        )
    for fact in facts:
        wanted, lost = key_words(fact.sentence), _absent(fact.sentence, observation)
        # A fact further down the page is missing, but is not contradicted.
        if lost and 2 * len(wanted & key_words(observation)) >= len(wanted) and _absent(observation, paragraph):
            return english("The known page has {names}, and this does not.", names=one_line(", ".join(lost), 60))
    return ""
