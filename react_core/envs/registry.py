"""Finds the environment that a run acts in."""

from collections.abc import Mapping
from typing import cast

from react_core.common.errors import LabError
from react_core.datasets.catalog import datasets, open_dataset, own_datasets
from react_core.datasets.offline_wiki import OfflineWiki
from react_core.datasets.wiki import WIKI_WORDS, Wiki
from react_core.envs.base import Environment, HasEnvironment, HasSettings
from react_core.envs.logged import LogEnvironment, log_of
from react_core.envs.toolbox.own_tools import WithOwnTools, own_tools
from react_core.envs.wiki.env import WikiEnvironment
from react_core.envs.wiki.live import LiveWiki, api_url
from react_core.styles.languages import CHINESE, language_in, wiki_language
from react_core.tasks.plugins import plugin_for, tools_of
from react_core.trace import Question, Run


def _wiki_of(dataset: str) -> OfflineWiki | None:
    try:
        return open_dataset(dataset).wiki
    except LabError:
        return None  # A typed or imported question may belong to no dataset that is here.


def _spare_wiki(run: Run) -> OfflineWiki:
    """For a question that came without articles."""
    ready = {info.name for info in datasets() if info.ready}
    name = "starter-zh" if wiki_language(run) else "starter"
    if run.question.dataset.startswith("hotpotqa") and "hotpotqa-offline" in ready:
        name = "hotpotqa-offline"
    wiki = open_dataset(name).wiki
    assert wiki is not None
    return wiki


def own_wikis() -> dict[str, OfflineWiki]:
    """What the user imported, by name. Such a name outranks a language's code, as `hr` or `it` may."""
    return {each.name: wiki for each in own_datasets() if (wiki := each.wiki) and each.name not in WIKI_WORDS}


def default_wiki(question: Question) -> str:
    return "offline" if _wiki_of(question.dataset) else "live"


def check_wiki(choice: str | None) -> None:
    if choice not in (None, "offline") and choice not in own_wikis():
        api_url(choice)


def open_wiki(run: Run, choice: str | None) -> Wiki:
    if choice in (None, "offline") and (own := _wiki_of(run.question.dataset)):
        return own
    if choice == "offline":
        return _spare_wiki(run)
    if named := own_wikis().get(choice or ""):
        return named
    opened = {call.source.title for step in run.steps for call in step.tool_calls if call.source}
    return LiveWiki(api_url(choice or "live"), run.root_id, opened)


def switchable_tools(task: str) -> list[str]:
    return list(dict.fromkeys([*tools_of(task), *(tool.name for tool in own_tools())]))


def _built_in(run: Run, settings: Mapping[str, str]) -> Environment:
    if isinstance(plugin := plugin_for(run.question.task), HasSettings):
        return plugin.environment_with(run, settings)
    if plugin:
        return cast(HasEnvironment, plugin).environment(run)
    actions = next((prompt.actions for prompt in run.prompts.values() if prompt.actions), None)
    wiki = open_wiki(run, wiki_language(run) or "live" if run.setup.wiki == "live" else run.setup.wiki)
    # not translated
    return WikiEnvironment(wiki, actions or ("Search", "Lookup", "Finish"), language_in(*run.prompts.values()))


def open_environment(run: Run, settings: Mapping[str, str] | None = None) -> Environment:
    """The run's forks can share it. `settings` are the lab's for its task."""
    if log := log_of(run):
        return WithOwnTools(LogEnvironment(log), None)
    listed = {name for prompt in run.prompts.values() for name in prompt.actions}
    offered = {tool.name for tool in own_tools() if tool.name in listed or not run.prompts}
    language = "zh" if any(prompt.spelling in ("chinese", CHINESE) for prompt in run.prompts.values()) else "en"
    return WithOwnTools(_built_in(run, settings or {}), offered | {tool.name for tool in run.tools}, language)
