"""The trajectory files of SWE-agent and mini-swe-agent. Their bare lists of messages are chats like any other.

The patch is the run's answer.
"""

import re
from typing import Any

from react_core.common.language import N_
from react_core.files.json_records import JsonRecord
from react_core.importers.base import ImportedRun, JsonReader, drafted
from react_core.importers.chats import unread_fields
from react_core.importers.conversation import read_conversation
from react_core.importers.fields import fields_of, fill_in, keep_metadata
from react_core.importers.labelled_chat import EXAMPLES
from react_core.importers.messages import Call, Message, messages_in, text_of
from react_core.styles.text_calls import read_text_calls

TITLE = N_("SWE-agent and mini-swe-agent trajectories")
_LIMIT = re.compile(r"limit|exit_cost|exit_context|time", re.IGNORECASE)


def _is_mini(value: dict[str, Any]) -> bool:
    return str(value.get("trajectory_format")).startswith("mini-swe-agent") and "messages" in value


def _turns(value: dict[str, Any]) -> list[dict[str, Any]]:
    turns = value.get("trajectory")
    is_listed = isinstance(turns, list) and turns and isinstance(turns[0], dict)
    return list(value["trajectory"]) if is_listed and {"action", "observation"} <= value["trajectory"][0].keys() else []


def _fits(value: object) -> bool:
    if not isinstance(value, dict):
        return False
    history = value.get("history")
    opening = history[0] if isinstance(history, list) and history and isinstance(history[0], dict) else {}
    is_full = bool(_turns(value)) and "response" in value["trajectory"][0] and "info" in value
    return _is_mini(value) or is_full or ({"role", "agent"} <= opening.keys() and "environment" in value)


def _with_commands(history: list[dict[str, Any]]) -> list[Message]:
    """The log says which command it took from each reply, whatever the form that its prompt asked for."""
    found: list[Message] = []
    for entry in history:
        for message in messages_in(entry):
            actions = (entry.get("extra") or {}).get("actions") or [{"command": entry.get("action")}]
            commands = [text_of(each.get("command")) for each in actions if each.get("command")]
            if message.role == "assistant" and commands and not message.calls:
                message.raw, message.text = message.text, read_text_calls(message.text).thought
                message.calls = [Call("bash", {"command": each}, in_text=True) for each in commands]
            elif message.role == "user" and found and found[-1].calls and found[-1].calls[0].in_text:
                message.role = "tool"
            found.append(message)
    return found


def _read(record: JsonRecord) -> ImportedRun:
    value, turns = record.value, _turns(record.value)
    logged = value.get("messages") or value.get("history") or []
    history = [each for each in logged if not each.get("is_demo")]
    for turn in () if logged else turns:
        history += [{"role": "assistant", "content": turn["response"], "action": turn["action"]}]
        history += [{"role": "tool", "content": turn["observation"]}]
    messages = _with_commands(history)
    # The model never hears the result of its last command, so the history lacks it.
    if turns and messages and messages[-1].calls and (seen := turns[-1].get("observation")):
        messages.append(Message("tool", text_of(seen)))
    draft, fields = read_conversation(messages), fields_of(value)
    draft.left_out[EXAMPLES] += sum(bool(each.get("is_demo")) for each in logged)
    model = (fields.get("config") or {}).get("model")
    fill_in(draft, fields | {"model": model.get("model_name") if isinstance(model, dict) else fields.get("model")})
    draft.left_out += unread_fields(history)
    draft.answer = text_of(fields.get("submission")) or draft.answer
    draft.halted = _LIMIT.search(str(fields.get("exit_status"))) is not None
    keep_metadata(draft, value, ("messages", "history", "trajectory", "submission"))
    return drafted(N_("mini-swe-agent trajectory") if _is_mini(value) else N_("SWE-agent trajectory"), draft)


READERS = [JsonReader(_fits, _read)]
