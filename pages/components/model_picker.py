"""Chooses a model. The choice is stored, so it holds on every page and after a restart; a key never is."""

from dataclasses import dataclass, field

import streamlit as st

from pages.components.captions import distinct
from pages.components.downloads import offer_model
from pages.components.session import current_lab, literal, reported
from react_core.common.errors import one_line
from react_core.common.language import N_, _
from react_core.models.catalog import BACKENDS
from react_core.models.keys import PLACEHOLDER, default_base_url, key_for
from react_core.models.local.files import check_runtime, is_ready, known_models
from react_core.models.local.hub import size_in_words
from react_core.models.registry import PERSON, PRESET_URLS, choose_model, default_local_model
from react_core.services.lab import Lab
from react_core.services.runs.settings import chosen_model, set_key, set_model, set_playing
from react_core.services.training.tuned_models import tuned_models
from react_core.services.workshop.access import spending
from react_core.styles.catalog import style_title
from react_core.trace import ModelSpec, Tuning

_PROVIDERS = {name: BACKENDS[name].title for name in ("local", *BACKENDS)} | {
    "ollama": "Ollama",  # not translated
    "llama.cpp": "llama.cpp",
    "other": N_("Another OpenAI-compatible server"),
    "person": N_("You are the model"),
}
_FOLDER = "A folder"


def model_caption(spec: ModelSpec) -> str:
    """A folder goes by its last part."""
    return one_line(spec.name.replace("\\", "/").rstrip("/").rpartition("/")[2], 40)


def _provider_of(spec: ModelSpec) -> str:
    if spec.backend != "openai" or spec.base_url in (None, default_base_url("openai")):
        return spec.backend
    return next((name for name, url in PRESET_URLS.items() if url == spec.base_url), "other")


def key_box(spec: ModelSpec, place: str, *, optional: bool, label: str = N_("API key")) -> None:
    key = f"key:{place}"

    def take() -> None:
        # When two reruns cross, the emptied box comes back as a change, which must not forget the key.
        if st.session_state[key]:
            set_key(current_lab(), spec, st.session_state[key])
        st.session_state[key] = ""

    found = key_for(spec) not in (None, PLACEHOLDER)
    hint = _("A key is set") if found else _("Only if the server asks for one") if optional else _("Paste your key")
    st.text_input(literal(_(label)), type="password", placeholder=hint, key=key, on_change=take, autocomplete="off")
    st.caption(_("A key stays in memory until the app stops, and goes to this provider alone."))


def _about(name: str) -> str:
    model = known_models()[name]
    had = _("Downloaded.") if is_ready(name) else _("A {size} download.", size=size_in_words(model.download_bytes))
    return literal(f"{had} {_(model.scores)}")


def _about_tuned(tuning: Tuning) -> str:
    return literal(_("{model}, fine-tuned on {style} runs.", model=tuning.base, style=style_title(tuning.style)))


def _local(lab: Lab, current: ModelSpec | None, place: str) -> ModelSpec | None:
    tuned = {spec.name: spec for spec in tuned_models(lab)}
    name, known = current.name if current else default_local_model(), [*known_models(), *tuned]
    start = known.index(name) if name in known else len(known)
    captions = [*map(_about, known_models()), *(_about_tuned(spec.tuning) for spec in tuned.values() if spec.tuning)]
    captions.append(_("With a Llama-family checkpoint of your own."))
    names = {each: literal(tuned[each].title) if each in tuned else each for each in known} | {_FOLDER: _(_FOLDER)}
    picked = st.radio(_("Model"), list(names), start, distinct(names), captions=captions, key=f"local:{place}")
    if picked == _FOLDER:
        picked = st.text_input(_("Folder"), "" if name in known else name, key=f"folder:{place}").strip()
    if not picked:
        return None
    spec = choose_model("local", picked)
    with reported():
        check_runtime()
        if not is_ready(spec.name):
            offer_model(lab, spec.name, place)
    return spec


def _hosted(provider: str, current: ModelSpec | None, place: str) -> ModelSpec:
    names = list(dict.fromkeys([*BACKENDS[provider].models, *([current.name] if current else [])]))
    start = names.index(current.name) if current else 0
    name = st.selectbox(_("Model"), names, start, accept_new_options=True, key=f"{provider}:{place}")
    spec = choose_model(provider, name)
    if BACKENDS[provider].url:
        key_box(spec, place, optional=False)
    return spec


def _served(provider: str, current: ModelSpec | None, place: str) -> ModelSpec | None:
    known_url = current.base_url if current else PRESET_URLS.get(provider, "")
    url = st.text_input(_("Base URL"), known_url, placeholder="http://HOST:PORT/v1", key=f"url:{provider}:{place}")
    known_name = current.name if current else "llama.cpp" if provider == "llama.cpp" else ""
    name = st.text_input(
        _("Model"), known_name, placeholder=_("As the server names it"), key=f"name:{provider}:{place}"
    )
    if not (url and url.strip() and name.strip()):
        st.caption(_("Fill in both to use this server."))
        return None
    spec = choose_model("openai", name, url)
    key_box(spec, place, optional=True)
    return spec


@dataclass
class _PickerState:
    """What one picker in one tab knows."""

    picked: ModelSpec | None = None
    by_provider: dict[str, ModelSpec] = field(default_factory=dict)
    outside_changes: int = 0
    """Part of the widgets' keys, so that they start afresh when another tab has chosen."""


def _pick(lab: Lab, provider: str, last: ModelSpec | None, place: str) -> ModelSpec | None:
    if provider == "person":
        st.caption(_("You type each thought and action; the environment answers."))
        return PERSON
    if provider == "local":
        return _local(lab, last, place)
    return (_hosted if provider in BACKENDS else _served)(provider, last, place)


def _rooms_model(lab: Lab, current: ModelSpec, place: str, *, person: bool) -> None:
    hosts, key = chosen_model(lab), f"playing:{place}"
    caption = _(_PROVIDERS["person"]) if current == PERSON else model_caption(current)
    popover = st.popover(literal(caption), icon=":material/neurology:", key=f"model:{place}", on_change="rerun")
    if not popover.open:
        return
    with popover, st.container(width=300):
        st.markdown(
            _(
                "You are **{name}**. The host has chosen **{model}** for the room.",
                name=literal(lab.user),
                model=literal(model_caption(hosts)),
            )
        )
        left = min(spending(lab, lab.user).left, spending(lab).left)
        st.caption(_("Calls left to you: {left:,}. A reply that anyone has had before is free.", left=left))
        if person:
            st.session_state[key] = current == PERSON
            st.toggle(_(_PROVIDERS["person"]), key=key, on_change=lambda: set_playing(lab, on=st.session_state[key]))


def model_picker(lab: Lab, place: str = "", *, person: bool = False) -> ModelSpec:
    """`place` tells pickers apart; each follows the main one until it is changed. `person` offers playing by hand."""
    current = chosen_model(lab, place, person=person)
    if lab.role != "owner":
        _rooms_model(lab, current, place, person=person)
        return current
    picked = None
    memory: _PickerState = st.session_state.setdefault(f"picker:{place}:{person}", _PickerState())
    memory.by_provider |= {_provider_of(spec): spec for spec in (chosen_model(lab, place), current)}
    keyed = f"{place}:{memory.outside_changes}"
    caption = _(_PROVIDERS["person"]) if current == PERSON else model_caption(current)
    with st.popover(literal(caption), icon=":material/neurology:", key=f"model:{place}"), st.container(width=340):
        providers = [name for name in _PROVIDERS if person or name != "person"]
        start = providers.index(_provider_of(current))
        titles = {name: _(title) for name, title in _PROVIDERS.items()}
        provider = st.selectbox(_("Provider"), providers, start, distinct(titles), key=f"provider:{keyed}")
        with reported():
            picked = _pick(lab, provider, memory.by_provider.get(provider), keyed)
    before, memory.picked = memory.picked, picked
    if picked is not None and picked != current:
        # Only a change that was made here is stored: a picker left open must not undo another tab's newer choice.
        if picked == before:
            memory.outside_changes += 1
            memory.picked = None
        else:
            set_model(lab, picked, place)
        st.rerun()
    return current
