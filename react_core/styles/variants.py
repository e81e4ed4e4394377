"""A set-up's variant is stored and compared in English. This words it for the reader."""

import re

from react_core.common.language import ENGLISH, NP_, current_language, pgettext
from react_core.tasks.catalog import TASKS
from react_core.tasks.plugins import tools_of

# Narrow, since a part may also be the name that someone gave to a prompt.
_PARTS = {
    NP_("variant", "{value} turns"): r"\d+",
    NP_("variant", "{value} samples"): r"\d+",
    NP_("variant", "temperature {value}"): r"[\d.]+",
    NP_("variant", "on {value}"): r"\S+://\S+|local|openai|anthropic|imported",
    NP_("variant", "fine-tuned"): "",
    NP_("variant", "training {value}"): r"[0-9a-f]{8}",
    NP_("variant", "offline wiki"): "",
    NP_("variant", "live wiki"): "",
    NP_("variant", "none wiki"): "",
    NP_("variant", "{value} wiki"): r"[a-z]{2}|\S+://\S+",
    NP_("variant", "shop at {value}"): r"\S+://\S+",
    NP_("variant", "own tools: none"): "",
    NP_("variant", "own tools: {value}"): ".+",
    NP_("variant", "prompt text {value}"): r"\S+",
}


def _part_title(part: str) -> str:
    for message, value in _PARTS.items():
        if found := re.fullmatch(message.format(value=f"({value})"), part):
            return pgettext("variant", message, value="".join(found.groups()))
    word, _, tool = part.partition(" ")
    if word == "no" and any(tool in tools_of(task) for task in TASKS):
        return pgettext("variant", "no {tool}", tool=tool)
    return part


def variant_title(variant: str) -> str:
    """Of `Setup.variant`, with any settings that a report has added to it."""
    if current_language() == ENGLISH:
        return variant
    return pgettext("variant", ", ").join(map(_part_title, variant.split(", ")))
