"""The experiments that are ready to run, from data/presets.toml."""

import tomllib
from collections.abc import Iterable, Sequence
from functools import cache

from react_core.common.errors import LabError, one_line
from react_core.common.language import _, pgettext
from react_core.common.paths import DATA
from react_core.styles.catalog import style_title
from react_core.styles.tuned import fits
from react_core.styles.variants import variant_title
from react_core.trace import ModelSpec, Record, Setup


class PresetArm(Record):
    """What sets one side of an experiment apart. None takes the experiment's own choice."""

    style: str
    prompt: str | None = None
    max_steps: int | None = None


class Preset(Record):
    title: str
    tests: str
    arms: tuple[PresetArm, ...]
    tasks: tuple[str, ...] = ()
    """The only tasks that it is offered for. Empty is any that has its styles and prompts."""

    def suits(self, task: str) -> bool:
        return not self.tasks or task in self.tasks


@cache
def presets() -> dict[str, Preset]:
    listed = tomllib.loads((DATA / "presets.toml").read_text(encoding="utf-8"))
    return {name: Preset.model_validate(each) for name, each in listed.items()}


def preset_named(name: str) -> Preset:
    if name not in presets():
        raise LabError(
            _("There is no preset {name!r}. Choose from: {names}.", name=one_line(name, 40), names=", ".join(presets()))
        )
    return presets()[name]


def setups_of(arms: Sequence[PresetArm], models: Iterable[ModelSpec], common: Setup) -> tuple[Setup, ...]:
    """Every arm with every model, each once. A tuned model takes only those of its style, with its own prompt."""
    setups = []
    for model in models:
        # With no arm that fits, the plan's check says why.
        fitting = [
            arm for arm in arms if not model.tuning or (fits(model, arm.style) and arm.prompt in (None, "default"))
        ]
        own = common.but(model=model, prompt="default" if model.tuning else common.prompt)
        setups += [own.but(**arm.model_dump(exclude_none=True)) for arm in fitting or arms]
    return tuple(dict.fromkeys(setups))


def usual_styles(models: Iterable[ModelSpec]) -> list[str]:
    return list(dict.fromkeys(model.tuning.style for model in models if model.tuning)) or ["react"]


def arm_title(style: str, variant: str) -> str:
    return (
        pgettext("set-up", "{style} ({variant})", style=style_title(style), variant=variant_title(variant))
        if variant
        else style_title(style)
    )
