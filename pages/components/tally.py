"""How many runs there are, and how they ended."""

from collections.abc import Mapping

from react_core.common.language import NP_, _, ngettext, pgettext

_OUTCOMES = {
    "right": NP_("runs", "{n:,} right"),
    "wrong": NP_("runs", "{n:,} wrong"),
    "unscored": NP_("runs", "{n:,} unscored"),
    "open": NP_("runs", "{n:,} open"),
}


def tally(outcomes: Mapping[str, int]) -> str:
    """In Markdown."""
    runs = ngettext("{n:,} run", "{n:,} runs", sum(outcomes.values()))
    parts = [pgettext("runs", _OUTCOMES[name], n=count) for name, count in sorted(outcomes.items())]
    return (
        pgettext("runs", "**{runs}**: {outcomes}", runs=runs, outcomes=_(", ").join(parts)) if parts else f"**{runs}**"
    )
