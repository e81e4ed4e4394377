"""The choices that hold on every page and after a restart."""

from collections.abc import Mapping

from react_core.common.errors import LabError
from react_core.common.language import N_, _
from react_core.envs.base import Environment, HasSettings
from react_core.envs.registry import check_wiki, open_environment
from react_core.envs.wiki.api import use_contact
from react_core.models.keys import remember_key
from react_core.models.registry import PERSON, choose_model
from react_core.services.lab import Lab
from react_core.store.documents import DocumentCollection
from react_core.store.room import change_stage
from react_core.tasks.plugins import plugin_for
from react_core.trace import ModelSpec, Record, Run


class WikiChoice(Record):
    wiki: str | None = None
    contact: str = ""


class _Playing(Record):
    on: bool


class _TaskSettings(Record):
    values: dict[str, str]


_TASKS = DocumentCollection("task-settings", _TaskSettings)
_MODELS = DocumentCollection("model", ModelSpec)
_PLAYING = DocumentCollection("playing", _Playing)
_WIKI = DocumentCollection("wiki", WikiChoice)


def chosen_model(lab: Lab, place: str = "", *, person: bool = False) -> ModelSpec:
    """`person` is whether the caller can let a user play the model."""
    if person and (playing := _PLAYING.get(lab.db, lab.user)) and playing.on:
        return PERSON
    place = place if lab.role == "owner" else ""
    return _MODELS.get(lab.db, place) or (place and _MODELS.get(lab.db, "")) or choose_model()


def set_model(lab: Lab, model: ModelSpec, place: str = "") -> None:
    """A place that is given the main model follows it again."""
    if model != PERSON:
        lab.require_owner(N_("choose the model"))
        if place and model == chosen_model(lab):
            _MODELS.remove(lab.db, place)
        else:
            _MODELS.put(lab.db, place, model, lab.user)
            change_stage(lab.db, lambda stage: stage, lab.user)  # Participants may be waiting for a model.
    if not place:
        set_playing(lab, on=model == PERSON)


def set_playing(lab: Lab, *, on: bool) -> None:
    _PLAYING.put(lab.db, lab.user, _Playing(on=on), lab.user)


def set_key(lab: Lab, model: ModelSpec, key: str) -> None:
    lab.require_owner(N_("set an API key"))
    remember_key(model.backend, model.base_url, key)


def chosen_wiki(lab: Lab) -> WikiChoice:
    return _WIKI.get(lab.db, "") or WikiChoice()


def set_wiki(lab: Lab, choice: WikiChoice) -> None:
    lab.require_owner(N_("choose the wiki"))
    check_wiki(choice.wiki)
    _WIKI.put(lab.db, "", choice, lab.user)
    use_contact(choice.contact)


def task_settings(lab: Lab, task: str) -> dict[str, str]:
    saved = _TASKS.get(lab.db, task)
    return saved.values if saved else {}


def set_task_settings(lab: Lab, task: str, values: Mapping[str, str]) -> None:
    """An empty value brings the default back."""
    lab.require_owner(N_("change what the tools use"))
    if not isinstance(plugin := plugin_for(task), HasSettings) or not values.keys() <= plugin.SETTINGS.keys():
        raise LabError(_("This task has no such setting. Reload the page to see those that it has."))
    chosen = {name: value.strip() for name, value in {**task_settings(lab, task), **values}.items() if value.strip()}
    plugin.settings(chosen)
    _TASKS.put(lab.db, task, _TaskSettings(values=chosen), lab.user)


def environment_in(lab: Lab, run: Run, shop: str | None = None) -> Environment:
    """The settings are the lab's and never the run's, which may come from anywhere. A batch has its own `shop`."""
    if shop:
        lab.require_owner(N_("choose the WebShop server"))
        return open_environment(run, {"server": shop})
    has_settings = isinstance(plugin_for(run.question.task), HasSettings)
    return open_environment(run, task_settings(lab, run.question.task) if has_settings else None)
