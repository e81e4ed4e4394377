"""What makes runs one set-up, and so one row of the results: whatever can change a result is the same in all."""

import json

from react_core.common.errors import LabError
from react_core.envs.toolbox.words import built_in_tool
from react_core.envs.webshop.server import server_named_in
from react_core.records.setups import Arm
from react_core.styles.catalog import CLOSED_BOOK, STYLES
from react_core.styles.prompts import built_in_prompt, prompt_choices
from react_core.tasks.catalog import TASKS
from react_core.trace import ModelSpec, Prompt, Run, stable_id

SETUP_COLUMNS = Arm._fields


def server_of(model: ModelSpec) -> str:
    return model.base_url or model.backend


def training_of(model: ModelSpec) -> str:
    return model.tuning.id[:8] if model.tuning else ""


def _fitted_to_question(run: Run, phase: str, prompt: Prompt) -> bool:
    """A game's examples, or the toolbox's language, follow the question and are no choice of the set-up."""
    task = run.question.task
    if task not in TASKS or TASKS[task].plugin is None:
        return False
    try:
        return run.setup.prompt in prompt_choices(task) or prompt == built_in_prompt(task, phase, question=run.question)
    except LabError:
        return False


def settings_of(run: Run) -> str:
    """The settings that bear on this run's style and that its variant does not name, as JSON."""
    setup = run.setup
    phases = set(STYLES[setup.style].phases if setup.style in STYLES else [setup.style])
    found: dict[str, object] = {"server": server_of(setup.model)}
    if setup.wiki and phases - set(CLOSED_BOOK):
        found["wiki"] = setup.wiki
    if shop := server_named_in(run.question):
        found["shop"] = shop
    if phases - {"cot-sc"}:
        found["temperature"] = float(setup.temperature)
    if "cot-sc" in phases:
        found["samples"] = setup.samples
    if tuning := setup.model.tuning:
        found |= {"base": tuning.base, "training": training_of(setup.model)}
    for phase, prompt in run.prompts.items():
        if not prompt.trained and not _fitted_to_question(run, phase, prompt):
            text = (prompt.instruction, prompt.examples, prompt.actions, prompt.later_thoughts, prompt.spelling)
            found[f"prompt:{phase}"] = stable_id(*text)[:8]
        if run.question.task == "toolbox" and prompt.actions:
            found["tools"] = ", ".join(name for name in prompt.actions if name != "Finish" and not built_in_tool(name))
        elif run.tools:
            found["tools"] = ", ".join(tool.name for tool in run.tools)
    return json.dumps(found, sort_keys=True)
