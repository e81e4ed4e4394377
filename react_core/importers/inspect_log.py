"""Inspect's logs: a sample of either form, and the `.eval` archive."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from react_core.common.errors import LabError, one_line
from react_core.common.language import N_, _
from react_core.exporters.inspect_log import OWN_SETUP
from react_core.files.json_records import JsonRecord
from react_core.files.problems import Problem
from react_core.importers.archives import Archive
from react_core.importers.base import ArchiveReader, Found, ImportedRun, JsonReader, attempt, drafted
from react_core.importers.conversation import read_conversation
from react_core.importers.draft import as_score
from react_core.importers.fields import as_index, fields_of, fill_in, keep_metadata
from react_core.importers.messages import Call, Message, messages_in, text_of
from react_core.styles.catalog import style_named
from react_core.trace import Setup, Step

TITLE = N_("Inspect logs")
_FORMAT = N_("Inspect log")
_HEADERS = ("header.json", "_journal/start.json")
_NEWEST_VERSION = 2
_SAMPLE = re.compile(r"samples/[^/]+\.json")
_ATTACHED = "attachment://"


def _is_sample(value: object) -> bool:
    return isinstance(value, dict) and {"id", "epoch", "input", "target"} <= value.keys()


def _resolved(value: Any, attachments: Mapping[str, Any]) -> Any:
    if isinstance(value, str):
        return attachments.get(value.removeprefix(_ATTACHED), value) if value.startswith(_ATTACHED) else value
    if isinstance(value, dict):
        return {key: _resolved(inner, attachments) for key, inner in value.items()}
    return [_resolved(inner, attachments) for inner in value] if isinstance(value, list) else value


def _submitted(sample: dict[str, Any]) -> str | None:
    """The `react` agent takes its `submit` call out of the messages, and leaves it in the events."""
    for event in reversed(sample.get("events") or ()):
        if event.get("event") == "tool" and event.get("function") == "submit" and not event.get("error"):
            return text_of(_resolved(event.get("arguments", {}).get("answer"), sample.get("attachments") or {}))
    return None


def _check_version(header: Mapping[str, Any]) -> None:
    if (as_index(header.get("version")) or 0) > _NEWEST_VERSION:
        raise LabError(
            _(
                "This log has version {version}, newer than this release reads. Upgrade ReAct Lab.",
                version=header["version"],
            )
        )


def _messages(logged: list[Any], inner: dict[str, Any]) -> list[Message]:
    """Our own logs name the speakers, and list each sub-agent's messages under its call."""
    found = []
    for entry in logged:
        about = entry.get("metadata") or {}
        for message in messages_in(entry):
            message.name, message.to = about.get("name", message.name), about.get("to", "")
            for call in message.calls:
                call.inner = _messages(inner.pop(call.id, []), inner)
            found.append(message)
    return found


def _add_submit(messages: list[Message], answer: str) -> None:
    submit = Call("submit", {"answer": answer})
    last = next((each for each in reversed(messages) if each.role == "assistant"), None)
    if last and any(call.name == "submit" for call in last.calls):
        return
    if last and not last.calls:
        # The answer was joined to the end of the last thought.
        last.text, last.calls = last.text.removesuffix(answer).strip(), [submit]
    else:
        messages.append(Message("assistant", calls=[submit]))


def _as_written(step: Step) -> Step:
    """A turn of one of the paper's styles, which our export had to give as a native call."""
    calls = tuple(call.but(tool="", arguments=None) for call in step.tool_calls)
    return step.but(thought=step.thought or step.message, message="", raw=None, tool_calls=calls)


def _read_sample(record: JsonRecord) -> ImportedRun:
    sample, header = record.value, record.wrapper
    _check_version(header)
    if error := sample.get("error"):
        cause = error.get("message") if isinstance(error, dict) else error
        raise LabError(
            _(
                "The sample ended in an error, which is no fault of the model's: {cause}",
                cause=one_line(cause, 100),
            )
        )
    about, scored = sample.get("metadata") or {}, sample.get("scores") or {}
    is_own = OWN_SETUP in about
    own = about if is_own else {}
    requests = [event for event in sample.get("events") or () if event.get("event") == "model"]
    offered: Any = own.get("tools") or next((event["tools"] for event in requests if event.get("tools")), [])
    parts = [sample["input"], sample.get("messages") or [], offered]
    asked, logged, offered = _resolved(parts, sample.get("attachments") or {})
    if isinstance(asked, list):
        asked = next((text_of(each.get("content")) for each in reversed(asked) if each.get("role") == "user"), "")
    messages = _messages(logged, dict(own.get("sub_agents") or {}))
    if (answer := _submitted(sample)) is not None:
        _add_submit(messages, answer)
    draft = read_conversation(messages, asked.strip(), offered)
    replies = sum(each.role == "assistant" for each in messages)
    draft.left_out[N_("Model calls outside the messages, as by scorers and sub-agents")] += max(
        len(requests) - replies, 0
    )
    scores = [as_score(score.get("value")) for score in scored.values()]
    known = {
        "sample_id": sample["id"],
        "question": asked,
        "target": sample["target"],
        "score": next((score for score in scores if score is not None), None),
        "model": about.get("model") or (header.get("eval") or {}).get("model"),
    }
    draft.halted = bool(sample.get("limit"))
    draft.epoch = max((as_index(sample["epoch"]) or 1) - 1, 0)
    fields = fields_of(about)
    fill_in(draft, {name: fields[name] for name in ("style", "dataset", "index") if name in fields} | known)
    if not is_own:
        beside = {name: sample.get(name) for name in ("choices", "limit", "model_usage", "total_time")}
        task = (header.get("eval") or {}).get("task")
        keep_metadata(draft, {"task": task, "scores": scored} | beside | about, ())
        return drafted(_FORMAT, draft)
    draft.setup, draft.metadata = Setup.model_validate(about[OWN_SETUP]), dict(about.get("source") or {})
    style_named(draft.setup.style)
    draft.verdict = {"C": True, "I": False}.get(scored.get("correct", {}).get("value"))
    if about.get("status") != "finished":
        draft.answer = None
    given = {name for step in draft.steps for call in step.tool_calls for name in call.arguments or ()}
    is_dialogue = draft.system or draft.tools or draft.answer or any(step.role != "agent" for step in draft.steps)
    if given <= {"input", "answer"} and not is_dialogue:
        draft.steps = list(map(_as_written, draft.steps))
    return drafted(_FORMAT, draft)


_SAMPLES = JsonReader(_is_sample, _read_sample)


def _read_member(archive: Archive, name: str, header: dict[str, Any]) -> ImportedRun:
    if not _is_sample(sample := archive.record(name)):
        raise LabError(_("The sample lacks its id, epoch, input or target."))
    return _SAMPLES.read_with_digest(JsonRecord(0, sample, None, header))


def _read_archive(archive: Archive) -> Iterator[tuple[Found, float]]:
    samples = [name for name in archive.names if name.startswith("samples/") and not name.endswith("/")]
    if not all(map(_SAMPLE.fullmatch, samples)):
        raise LabError(
            _(
                "{file} lays out its samples in a way that is new to us. Convert it to JSON in Inspect.",
                file=archive.name,
            )
        )
    header = archive.record(next(name for name in _HEADERS if name in archive.names))
    _check_version(header)
    for number, name in enumerate(samples, 1):
        if isinstance(found := attempt(0, _read_member, archive, name, header), Problem):
            found = Problem(0, f"{one_line(name, 80)}: {found.reason}")
        yield found, number / len(samples)


READERS = [_SAMPLES, ArchiveReader(lambda archive: any(name in archive.names for name in _HEADERS), _read_archive)]
