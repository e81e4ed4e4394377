"""tau2-bench's results: a header with the policy and the model, the tasks, and then the simulations."""

from dataclasses import replace
from typing import Any

from react_core.common.language import N_
from react_core.files.json_records import JsonRecord
from react_core.files.problems import Problem
from react_core.importers.base import ImportedRun, JsonReader, JsonRecords, drafted
from react_core.importers.chats import read_chat

TITLE = N_("tau2-bench results")


def _is_task(value: object) -> bool:
    return isinstance(value, dict) and {"id", "user_scenario", "evaluation_criteria"} <= value.keys()


def _is_simulation(value: object) -> bool:
    return isinstance(value, dict) and {"task_id", "termination_reason", "reward_info", "messages"} <= value.keys()


def _with_tasks(records: JsonRecords) -> JsonRecords:
    tasks: dict[str, Any] = {}
    for record in records:
        if not isinstance(record, Problem) and _is_task(record.value):
            tasks[str(record.value["id"])] = record.value
        elif not isinstance(record, Problem) and _is_simulation(record.value):
            yield replace(record, value={"task": tasks.get(str(record.value["task_id"]))} | record.value)
        else:
            yield record


def _read(record: JsonRecord) -> ImportedRun:
    simulation, header = record.value, record.wrapper.get("info") or {}
    domain = header.get("environment_info") or {}
    known = {
        "system": simulation.get("policy") or domain.get("policy"),
        "dataset": domain.get("domain_name"),
        "model": (header.get("agent_info") or {}).get("llm"),
        "reward": (simulation["reward_info"] or {}).get("reward"),
        "policy": None,
    }
    draft = read_chat(replace(record, value=simulation | known))
    draft.halted = simulation["termination_reason"] == "max_steps"
    draft.left_out[N_("Policies, which no header before the simulations gives")] += not draft.system
    return drafted(TITLE, draft)


READERS = [JsonReader(lambda value: _is_simulation(value) or _is_task(value), _read, _with_tasks)]
