"""Prompts that users have edited and named."""

from react_core.common.errors import LabError
from react_core.common.language import N_, _, reworded
from react_core.services.lab import Lab, check_name
from react_core.store.documents import DocumentCollection
from react_core.styles.catalog import style_named
from react_core.styles.prompts import built_in_prompt, prompt_choices
from react_core.trace import Prompt, Question, Record, Setup


class SavedPrompt(Record):
    by_phase: dict[str, Prompt]
    """A phase that is missing takes the default prompt."""


def _collection(task: str) -> DocumentCollection[SavedPrompt]:
    return DocumentCollection(f"prompt:{task}", SavedPrompt)


def prompt_names(lab: Lab, task: str) -> dict[str, str]:
    """Each name with a line about it."""
    saved = _collection(task).all(lab.db)
    return {name: reworded(line) for name, line in prompt_choices(task).items()} | {
        name: _("Yours, for {names}", names=", ".join(each.by_phase)) for name, each in saved.items()
    }


def saved_prompt(lab: Lab, task: str, name: str) -> SavedPrompt | None:
    return _collection(task).get(lab.db, name)


def prompts_for(
    lab: Lab, task: str, setup: Setup, question: Question | None = None, saved: SavedPrompt | None = None
) -> dict[str, Prompt]:
    """`saved` takes the place of what is now saved under the prompt's name."""
    phases = style_named(setup.style).phases
    if setup.prompt in prompt_choices(task):
        return {phase: built_in_prompt(task, phase, setup.prompt, question) for phase in phases}
    saved = saved or saved_prompt(lab, task, setup.prompt)
    if saved is None:
        raise LabError(
            _(
                "There is no prompt {prompt!r}. Choose from: {names}.",
                prompt=setup.prompt,
                names=", ".join(prompt_names(lab, task)),
            )
        )
    return {phase: saved.by_phase.get(phase) or built_in_prompt(task, phase, question=question) for phase in phases}


def save_prompt(lab: Lab, task: str, name: str, by_phase: dict[str, Prompt]) -> str:
    """Runs keep their own copy of the prompt, so saving over a name changes none of them."""
    lab.require_owner(N_("save a prompt"))
    name = check_name(name, N_("A prompt"))
    if name in prompt_choices(task):
        raise LabError(_("{name!r} is the name of a built-in prompt. Choose another.", name=name))
    old = _collection(task).get(lab.db, name)
    tidy = {
        phase: prompt.but(
            instruction=prompt.instruction.strip(),
            examples=prompt.examples.strip() + "\n" if prompt.examples.strip() else "",
        )
        for phase, prompt in by_phase.items()
    }
    _collection(task).put(lab.db, name, SavedPrompt(by_phase=(old.by_phase if old else {}) | tidy), lab.user)
    return name
