"""Switches a task's tools off, and lets the owner set what they use."""

from collections.abc import Sequence

import streamlit as st

from pages.components.address import on_this_page, parameter, set_address
from pages.components.captions import distinct
from pages.components.session import literal, reported
from react_core.common.language import _
from react_core.envs.base import HasSettings
from react_core.envs.registry import switchable_tools
from react_core.services.lab import Lab
from react_core.services.runs.settings import set_task_settings, task_settings
from react_core.tasks.plugins import plugin_for, tools_of


def tool_switches(task: str, clears: Sequence[str]) -> tuple[str, ...]:
    """The tools that are off."""
    if not (tools := switchable_tools(task)):
        return ()
    off = sorted(set(tools) & set(parameter("without").split(",")))
    st.session_state["tools"] = [name for name in tools if name not in off]

    def changed() -> None:
        without = ",".join(sorted(set(tools) - set(st.session_state["tools"])))
        set_address(**dict.fromkeys(clears), without=without or None)

    st.pills(
        _("Tools that are on"),
        list(tools),
        selection_mode="multi",
        format_func=distinct({name: literal(name) for name in tools}),
        key="tools",
        on_change=on_this_page(changed),
    )
    return tuple(off)


def settings_form(lab: Lab, task: str) -> None:
    if not isinstance(plugin := plugin_for(task), HasSettings) or not tools_of(task):
        return
    with st.expander(_("What the tools use")), reported(), st.form("task-settings", border=False):
        saved, usual = task_settings(lab, task), plugin.settings({})
        typed = {
            name: st.text_input(
                _(label), saved.get(name, ""), placeholder=usual[name] or _("Not set"), key=f"setting:{name}"
            )
            for name, label in plugin.SETTINGS.items()
        }
        if st.form_submit_button(_("Save")):
            set_task_settings(lab, task, typed)
            st.toast(_("Saved, for everyone in this lab."))
