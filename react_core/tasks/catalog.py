"""The kinds of problem, with the paper's limits. A new one is a plugin (plugins.py), and a line here."""

from dataclasses import dataclass

from react_core.common.errors import LabError
from react_core.common.language import N_, _

PAPER_STYLES = ("standard", "cot", "cot-sc", "act", "react", "react-then-cot-sc", "cot-sc-then-react")
SERVER_DATASET = "webshop-server"
"""The goals of a running WebShop server. No file holds them."""


@dataclass(frozen=True)
class Task:
    name: str
    noun: str
    """What the pages call one problem."""
    styles: tuple[str, ...]
    max_steps: int
    handover_steps: int = 0
    """The turns that ReAct gets before CoT-SC takes over."""
    plugin: str | None = None
    """The module in envs/ that holds its prompts, notation and environment. None is the wiki."""
    dataset: str = ""
    """The title of the dataset that the plugin's `shipped_questions` make. It bears the task's name."""
    uses_wiki: bool = True
    sparse: bool = False
    """A turn is a thought or an action, at the model's choice."""
    rewarded: bool = False
    """The environment scores a run, and there is no gold answer."""
    own_question: str = ""
    """What the pages call a typed question that is put to this task, in place of the wiki alone."""
    repeatable: bool = True
    """False where observations come from the clock, the network or a person."""


TASKS = {
    task.name: task
    for task in (
        Task("qa", N_("Question"), (*PAPER_STYLES, "react-tools"), max_steps=7, handover_steps=7),
        Task("claim", N_("Claim"), (*PAPER_STYLES, "react-tools"), max_steps=7, handover_steps=5),
        Task(
            "toolbox",
            N_("Question"),
            (*PAPER_STYLES, "react-tools"),
            max_steps=10,
            handover_steps=10,
            plugin="toolbox.plugin",
            own_question=N_("Your own, with tools"),
            repeatable=False,
        ),
        Task(
            "alfworld",
            N_("Game"),
            ("act", "react", "react-im"),
            max_steps=49,
            plugin="alfworld.plugin",
            dataset="ALFWorld",
            uses_wiki=False,
            sparse=True,
            rewarded=True,
        ),
        Task(
            "webshop",
            N_("Goal"),
            ("act", "react"),
            max_steps=14,
            plugin="webshop.plugin",
            dataset=N_("WebShop (reimplementation)"),
            uses_wiki=False,
            sparse=True,
            rewarded=True,
        ),
    )
}


def is_sparse(task: str) -> bool:
    """Stored runs may name a task that this release does not have."""
    return task in TASKS and TASKS[task].sparse


def task_named(name: str) -> Task:
    if name not in TASKS:
        raise LabError(_("There is no task {name!r}. Choose from: {names}.", name=name, names=", ".join(TASKS)))
    return TASKS[name]
