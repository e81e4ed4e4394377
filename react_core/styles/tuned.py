"""A fine-tuned model reads only the prompt that it was trained on, which has no examples."""

from react_core.common.errors import LabError
from react_core.common.language import _
from react_core.common.prompt_templates import say
from react_core.styles.catalog import style_named, style_title
from react_core.styles.languages import language_in, worded
from react_core.styles.notation import prompting_for
from react_core.styles.prompts import built_in_prompt
from react_core.trace import ModelSpec, Prompt, Run, Tuning

TRAINABLE = ("standard", "cot", "act", "react")


def fits(model: ModelSpec, style: str) -> bool:
    """A model that was tuned on CoT can also vote."""
    phases = {phase.removesuffix("-sc") for phase in style_named(style).phases}
    return model.tuning is None or phases == {model.tuning.style}


def require_prompted(model: ModelSpec | None) -> None:
    if model and model.tuning:
        raise LabError(_("A fine-tuned model can only take the turns that it was trained on. Choose another model."))


def same_turns(one: Prompt, other: Prompt) -> bool:
    return (one.actions, one.spelling, one.later_thoughts) == (other.actions, other.spelling, other.later_thoughts)


def prompt_to_train(run: Run, style: str) -> Prompt:
    """The default one, with any tools of the user's. On a wiki, training also takes the place of the format's rules."""
    task = run.question.task
    usual = built_in_prompt(task, style, question=run.question)
    prompt = run.prompts.get(style, usual) if run.setup.prompt == "default" else usual
    instruction = prompt.instruction
    if prompting_for(task) is None:
        instruction = instruction.replace(usual.instruction, say(worded(f"{task}/wording", language_in(usual)), "goal"))
    return prompt.but(instruction=instruction, examples="", trained=True)


def _trained_prompt(run: Run, phase: str, tuning: Tuning) -> Prompt:
    if phase.removesuffix("-sc") != tuning.style:
        raise LabError(
            _(
                "This model was fine-tuned on {style} runs. Choose that style, or another model.",
                style=style_title(tuning.style),
            )
        )
    for task, prompt in tuning.prompts:
        if task == run.question.task and same_turns(prompt, run.prompts[phase]):
            return prompt
    raise LabError(
        _(
            "This model was fine-tuned on another task, language or set of tools. Choose a dataset and tools like "
            "those of its training, or another model."
        )
    )


def prompt_for(run: Run, phase: str, model: ModelSpec) -> Prompt:
    """A fork may change between a tuned model and a prompted one. Each gets its own prompt, above the same turns."""
    if model.tuning:
        return _trained_prompt(run, phase, model.tuning)
    own = run.prompts[phase]
    usual = built_in_prompt(run.question.task, phase, question=run.question) if own.trained else own
    return usual if same_turns(usual, own) else own


def as_trained(run: Run) -> Run:
    """A new run of a tuned model."""
    if run.setup.prompt != "default":
        raise LabError(_("A fine-tuned model reads only the prompt of its training. Choose the default prompt."))
    return run.but(prompts={phase: prompt_for(run, phase, run.setup.model) for phase in run.prompts})
