"""Chooses a run's prompt, wiki and limits, and edits prompts."""

from collections.abc import Sequence

import streamlit as st

from pages.components.address import choice, joined, number, on_this_page, replace_address, set_address
from pages.components.captions import distinct
from pages.components.session import literal, reported
from pages.components.tool_picker import settings_form, tool_switches
from react_core.common.language import N_, _
from react_core.envs.registry import default_wiki, own_wikis
from react_core.loop import MOST_SAMPLES, MOST_STEPS
from react_core.services.lab import Lab
from react_core.services.runs.saved_prompts import prompt_names, prompts_for, save_prompt
from react_core.services.runs.settings import WikiChoice, chosen_wiki, set_wiki
from react_core.styles.catalog import style_title
from react_core.styles.prompts import prompt_choices
from react_core.tasks.catalog import task_named
from react_core.trace import Question, Setup

_WIKIS = {"offline": N_("Offline"), "live": N_("Live Wikipedia")}


def point_address_at_setup(setup: Setup) -> None:
    """Makes the pickers show the setup of a stored run. Defaults stay out of the address."""
    chosen = setup.model_dump(exclude_defaults=True)
    replace_address(
        style=setup.style,
        prompt=chosen.get("prompt"),
        turns=setup.max_steps,
        samples=chosen.get("samples"),
        without=joined(setup.without),
    )


def style_picker(task: str, name: str, default: str, clears: Sequence[str], width: int = 190) -> str:
    options = {style: style_title(style) for style in task_named(task).styles}
    return choice(_("Style"), name, options, default=default, clears=clears, label_visibility="collapsed", width=width)


def _edit_prompt(lab: Lab, question: Question, setup: Setup, clears: Sequence[str]) -> None:
    task = question.task
    with reported(), st.form("prompt", border=False):
        edited = {}
        for phase, prompt in prompts_for(lab, task, setup, question).items():
            title = style_title(phase)
            instruction = st.text_area(_("{title}: instruction", title=title), prompt.instruction, height=150)
            examples = st.text_area(_("{title}: examples", title=title), prompt.examples, height=300)
            edited[phase] = prompt.but(instruction=instruction, examples=examples)
        name = st.text_input(_("Save as"), "" if setup.prompt in prompt_choices(task) else setup.prompt)
        if st.form_submit_button(_("Save and use"), type="primary"):
            set_address(**dict.fromkeys(clears), prompt=save_prompt(lab, task, name, edited))
            st.rerun()


def _wiki(lab: Lab, question: Question, clears: Sequence[str]) -> None:
    current = chosen_wiki(lab)
    usual = (
        _("The dataset's default (offline)")
        if default_wiki(question) == "offline"
        else _("The dataset's default (live)")
    )
    options = {"": usual} | {name: _(title) for name, title in _WIKIS.items()} | {each: each for each in own_wikis()}
    options |= {current.wiki or "": options.get(current.wiki or "", current.wiki or "")}

    def changed() -> None:
        with reported():
            set_wiki(lab, WikiChoice(wiki=st.session_state["wiki"] or None, contact=st.session_state["contact"]))
            if chosen_wiki(lab).wiki != current.wiki:
                set_address(**dict.fromkeys(clears))

    st.session_state["wiki"], st.session_state["contact"] = current.wiki or "", current.contact
    st.selectbox(
        _("Wiki: choose, or type a language code or an API URL"),
        list(options),
        format_func=distinct(options),
        accept_new_options=True,
        key="wiki",
        on_change=on_this_page(changed),
    )
    st.text_input(
        _("Your email or web page, for Wikipedia"),
        key="contact",
        on_change=on_this_page(changed),
        help=_("Wikipedia allows 200 requests a minute with a contact, and 10 without."),
    )


def setup_picker(lab: Lab, question: Question, setup: Setup, clears: Sequence[str]) -> Setup:
    task = task_named(question.task)

    def close() -> None:
        """Left open, the options would cover the prompt editor."""
        st.session_state["options"] = False

    with st.popover(_("Options"), icon=":material/tune:", key="options", on_change="rerun"), st.container(width=360):
        names = prompt_names(lab, task.name)
        prompt = choice(_("Prompt"), "prompt", {name: name for name in names}, clears=clears)
        st.caption(literal(names[prompt]))
        editing = lab.role == "owner" and st.button(_("Edit this prompt"), icon=":material/edit:", on_click=close)
        usual = task.handover_steps if setup.style == "react-then-cot-sc" else task.max_steps
        with st.container(horizontal=True):
            turns = number(_("Most turns"), "turns", usual, MOST_STEPS, clears)
            samples = setup.samples
            if "cot-sc" in task.styles:
                samples = number(_("CoT-SC samples"), "samples", samples, MOST_SAMPLES, clears)
        without = tool_switches(task.name, clears)
        if task.uses_wiki and lab.role == "owner":
            _wiki(lab, question, clears)
        if lab.role == "owner":
            settings_form(lab, task.name)
    limit = None if turns == usual else turns
    setup = setup.but(prompt=prompt, max_steps=limit, samples=samples, without=without, wiki=chosen_wiki(lab).wiki)
    if editing:
        st.dialog(_("Edit the prompt"), width="large")(_edit_prompt)(lab, question, setup, clears)
    return setup
