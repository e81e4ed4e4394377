"""A run's one JSON form, a line of our export. The flat fields are for other programs; `details` holds the rest."""

from typing import Any

from react_core.common.errors import one_line
from react_core.common.language import _

FORMAT_VERSION = 2
Json = dict[str, Any]
_OF_RUN = ("id", "batch", "status", "answer", "reward")
_OF_LOG = ("system", "tools", "metadata")
"""Version 1 has none of these."""


def version_problem(line: Json) -> str | None:
    if (version := line.get("format_version")) in range(1, FORMAT_VERSION + 1):
        return None
    return _(
        "This export has format version {version}, and this release reads 1 to {newest}. Upgrade ReAct Lab.",
        version=one_line(version, 20),
        newest=FORMAT_VERSION,
    )


def as_line(fields: Json, worked_out: Json) -> Json:
    """Takes apart a run's `fields`. `worked_out` holds what only readers need, such as `em`."""
    question, setup = fields["question"], fields["setup"]
    return {
        "format_version": FORMAT_VERSION,
        "id": fields.pop("id"),
        "batch": fields.pop("batch"),
        "dataset": question.pop("dataset"),
        "index": question.pop("index"),
        "question": question.pop("text"),
        "gold": question.pop("gold"),
        "style": setup.pop("style"),
        "model": setup["model"].pop("name"),
        "status": fields.pop("status"),
        "answer": fields.pop("answer"),
        "reward": fields.pop("reward"),
        **worked_out,
        "system": fields.pop("system", ""),
        "tools": fields.pop("tools", []),
        "metadata": fields.pop("metadata", {}),
        "steps": fields.pop("steps"),
        "details": fields,
    }


def _as_made(call: Json) -> Json:
    """A line lists arguments for every call. With no `tool`, they were only worked out from the action."""
    return call if "tool" in call else call | {"arguments": None}


def as_fields(line: Json) -> Json:
    """What was only worked out is not read. Raises KeyError or TypeError for a line that is not whole."""
    details: Json = line["details"]
    question = {"text": line["question"]} | {key: line[key] for key in ("dataset", "index", "gold")}
    model = details["setup"]["model"] | {"name": line["model"]}
    return (
        details
        | {key: line[key] for key in _OF_RUN}
        | {"steps": [step | {"tool_calls": list(map(_as_made, step["tool_calls"]))} for step in line["steps"]]}
        | {key: line[key] for key in _OF_LOG if line.get(key)}
        | {
            "question": details["question"] | question,
            "setup": details["setup"] | {"style": line["style"], "model": model},
        }
    )
