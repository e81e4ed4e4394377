"""Writes runs as an Inspect log, in its JSON form or as an `.eval` archive."""

# not translated: the whole file. It writes data.

import json
import tempfile
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from react_core.records.labels import SHEET_FIELDS, Label
from react_core.trace import Run, Step, ToolCall, new_id, now

_LOG_VERSION = 2
UNREADABLE_ACTION = "unreadable_action"
"""Stands in for the tool's name where the model wrote no call that can be read."""
OWN_SETUP = "react_lab_setup"
"""The field of a sample's metadata that keeps set-ups apart when the log comes back."""
_SCORER = "correct"
_IN_SUMMARY = ("id", "epoch", "input", "target", "scores")

Json = dict[str, Any]


def _use(call: ToolCall, call_id: str) -> Json:
    if not call.tool and not call.rejected and call.answer is not None:
        return {"id": call_id, "function": "Finish", "arguments": {"answer": call.answer}}
    given = call.arguments if call.tool else call.argument
    arguments = given if isinstance(given, dict) else {"input": given or ""}
    return {"id": call_id, "function": call.name or UNREADABLE_ACTION, "arguments": arguments}


def _messages_of(turn: int, step: Step) -> Iterator[Json]:
    names = {key: name for key, name in (("name", step.speaker), ("to", step.to)) if name}
    about = {"metadata": names} if names else {}
    if step.role != "agent":
        yield {"role": step.role, "content": step.message} | about
        return
    uses = [_use(call, f"call_{turn}_{place}") for place, call in enumerate(step.tool_calls, 1)]
    both = [{"type": "reasoning", "reasoning": step.thought}, {"type": "text", "text": step.message}]
    content = both if step.thought and step.message else step.message or step.thought
    yield {"role": "assistant", "content": content, "tool_calls": uses or None} | about
    for call, use in zip(step.tool_calls, uses, strict=True):
        if call.observation is not None:
            kind = "parsing" if call.rejected else "unknown"
            error = {"type": kind, "message": call.observation} if call.rejected or call.failed else None
            answers = {"tool_call_id": use["id"], "function": use["function"]}
            yield {"role": "tool", "content": call.observation, "error": error} | answers


def _conversations(run: Run) -> dict[str, list[Json]]:
    """The run's own under an empty key, and each sub-agent's under the id of the call that started it."""
    opening = {"system": run.system, "user": run.first_message}
    found: dict[str, list[Json]] = {"": [{"role": role, "content": text} for role, text in opening.items() if text]}
    for turn, step in enumerate(run.steps, 1):
        caller = f"call_{step.caller.turn}_{step.caller.call + 1}" if step.caller else ""
        found.setdefault(caller, []).extend(_messages_of(turn, step))
    return found


def _scores(run: Run, outcome: str) -> Json:
    verdict = {"right": "C", "wrong": "I"}.get(outcome)
    values = {"reward": run.reward, _SCORER: verdict, "f1": run.f1}
    return {name: {"value": value, "answer": run.answer} for name, value in values.items() if value is not None}


def to_sample(run: Run, outcome: str, labels: Sequence[Label], sample_id: str, epoch: int) -> Json:
    """`outcome` is the store's, which knows a person's verdict on a run that has no gold answer."""
    if run.trained_on:  # Whatever reads the log would score it.
        run = run.but(question=run.question.but(gold=None, aliases=()), reward=None)
    model, reply = run.setup.model.name, {"role": "assistant", "content": run.answer or ""}
    about: Json = {"style": run.setup.style, "model": model, "batch": run.batch, "status": run.status}
    about |= {"run_id": run.id, OWN_SETUP: run.setup.model_dump(mode="json", exclude={"model": {"base_url"}})}
    fields = set(SHEET_FIELDS) - {"run_id", "skipped", "evidence"}
    given = [label.model_dump(mode="json", include=fields) for label in labels if label.label]
    about |= {"dataset": run.question.dataset, "index": run.question.index, "labels": given}
    inner = _conversations(run)
    messages = inner.pop("")
    # A sample has no place of its own for these.
    logged = {"source": run.metadata, "tools": [tool.model_dump() for tool in run.tools], "sub_agents": inner}
    return {
        "id": sample_id,
        "epoch": epoch,
        "input": run.question.text,
        "target": list(run.question.golds) if run.question.aliases else run.question.gold or "",
        "messages": messages,
        "output": {"model": model, "choices": [{"message": reply, "stop_reason": "stop"}]},
        "scores": _scores(run, outcome),
        "metadata": about | {key: value for key, value in logged.items() if value},
        "limit": {"type": "turn", "limit": len(run.steps)} if run.status == "limit" else None,
    }


def log_header(
    name: str, models: Sequence[str], *, runs: int, samples: int, epochs: int, right: int, wrong: int
) -> Json:
    created = now()
    spec = {
        "created": created,
        "task": name,
        "dataset": {"name": name, "samples": samples},
        "config": {"epochs": epochs},
    }
    ids = {key: new_id() for key in ("eval_id", "run_id", "task_id")}
    accuracy = {"name": "accuracy", "value": right / max(right + wrong, 1)}
    score = {"name": _SCORER, "scorer": _SCORER, "scored_samples": right + wrong, "metrics": {"accuracy": accuracy}}
    return {
        "version": _LOG_VERSION,
        "status": "success",
        "eval": ids | spec | {"model": models[0] if len(models) == 1 else "several models"},
        "plan": {"name": "react-lab", "steps": [], "config": {}},
        "results": {"total_samples": runs, "completed_samples": runs, "scores": [score] if right + wrong else []},
        "stats": {"started_at": created, "completed_at": created},
    }


def _array_lines(values: Iterable[Json]) -> Iterator[str]:
    yield "["
    for number, value in enumerate(values):
        yield f"{',' if number else ''}\n{json.dumps(value)}"
    yield "\n]"


def json_pieces(header: Json, samples: Iterable[Json]) -> Iterator[str]:
    yield json.dumps(header).removesuffix("}") + ', "samples": '
    yield from _array_lines(samples)
    yield "}\n"


def write_archive(path: Path, header: Json, samples: Iterable[Json]) -> None:
    """With Deflate, which every release of Inspect reads."""
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive, tempfile.TemporaryDirectory() as scratch:

        def summaries() -> Iterator[Json]:
            for sample in samples:
                archive.writestr(f"samples/{sample['id']}_epoch_{sample['epoch']}.json", json.dumps(sample))
                limit = sample["limit"] and sample["limit"]["type"]
                yield {key: sample[key] for key in _IN_SUMMARY} | {"limit": limit, "completed": True}

        # An archive takes one member at a time, so the summaries wait in a file.
        waiting = Path(scratch, "summaries.json")
        with waiting.open("w", encoding="utf-8") as stream:
            stream.writelines(_array_lines(summaries()))
        archive.write(waiting, waiting.name)
        archive.writestr("_journal/start.json", json.dumps({key: header[key] for key in ("version", "eval", "plan")}))
        archive.writestr("header.json", json.dumps(header))
