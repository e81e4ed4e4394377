"""Experiments: set up a batch, watch it run, and read its results."""

import streamlit as st

from pages.components.address import choice, parameter, parameters, replace_address, set_address
from pages.components.links import EXPERIMENTS
from pages.components.session import current_lab
from pages.experiments.progress import show_progress
from pages.experiments.results import show_results
from pages.experiments.set_up import set_up
from react_core.common.language import N_, _
from react_core.records.filters import RunFilter
from react_core.services.batches.experiments import experiment_names, first_experiment
from react_core.services.runs.queries import count_runs
from react_core.services.runs.recordings import TUNED_BATCH
from react_core.services.transfer.exports import in_batch

lab = current_lab()
lab.require_owner(N_("run experiments"))
if parameter("batch") == TUNED_BATCH:
    in_batch(lab, TUNED_BATCH)  # A lab gets it on demand.
names = list(dict.fromkeys([*experiment_names(lab), TUNED_BATCH]))
if parameter("batch") not in ("", *names):
    replace_address(batch="")
    st.warning(_("That batch is not in this lab. It may have been renamed or deleted."))
elif not any(map(parameters, EXPERIMENTS.parameters)):
    replace_address(batch=first_experiment(lab))

with st.container(horizontal=True, vertical_alignment="center"):
    st.title(EXPERIMENTS.shown_title, anchor=False, width="stretch")
    options = {"": _("New experiment")} | {name: name for name in names}
    batch = choice(_("Experiment"), "batch", options, label_visibility="collapsed", width=300)
    if batch:
        st.button(_("New experiment"), icon=":material/add:", on_click=set_address, kwargs={"batch": ""})

if not batch:
    set_up(lab)
elif show_progress(lab, batch) and count_runs(lab, RunFilter(batch=[batch], outcome=["right", "wrong", "unscored"])):
    show_results(lab, batch)
