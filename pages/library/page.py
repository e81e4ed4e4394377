"""Library: every stored run, to search, open, study, export, rename or delete."""

import streamlit as st

from pages.components.address import parameter, set_address
from pages.components.hidden_labels import asks_to_see
from pages.components.links import IMPORT, LABEL, LIBRARY
from pages.components.run_list import pager, run_list, swatch
from pages.components.session import current_lab
from pages.components.tally import tally
from pages.library.dialogs import ask_for_study, ask_to_delete, ask_to_rename
from pages.library.exports import export_menu
from pages.library.filters import FILTERS, run_filter
from react_core.common.language import _, pgettext
from react_core.records.filters import RunFilter, RunRow
from react_core.services.labels.blindness import is_shared, note_seen
from react_core.services.labels.label_sets import lab_set
from react_core.services.runs.queries import count_by, list_runs
from react_core.services.runs.recordings import SHIPPED_BATCHES
from react_core.services.workshop.limits import as_seen_by

lab = current_lab()
is_host, label_set = lab.role == "owner", lab_set(lab)
# Apart from the tick boxes, whose state goes with their page of the list.
ticked: set[str] = st.session_state.setdefault("library:ticked", set())


def label_and_delete(row: RunRow) -> None:
    tags = [_("edited")] if row.touched else []
    if row.label or row.settled:
        tags.append(swatch(label_set.mode(row.label)) if row.label else pgettext("settled", "tied"))
    if tags:
        st.html(f"<small>{' · '.join(tags)}</small>", width="content")
    if is_host and row.outcome != "open" and not row.touched:
        key = f"tick:{row.id}"
        st.session_state[key] = row.id in ticked
        st.checkbox(
            _("Pick"), key=key, on_change=lambda: (ticked.add if st.session_state[key] else ticked.discard)(row.id)
        )
    if is_host and not row.recorded and st.button(_("Delete"), key=f"delete:{row.id}", type="tertiary"):
        ask_to_delete(lab, run_ids=[row.id])


def batch_actions(batch: str | None) -> None:
    if batch:
        LABEL.link(_("Label this batch"), {"batch": batch})
    if batch and batch not in SHIPPED_BATCHES:
        if st.button(_("Rename")):
            ask_to_rename(lab, batch)
        if st.button(_("Delete batch")):
            ask_to_delete(lab, batch)
    export_menu(lab, batch)


with st.container(horizontal=True, vertical_alignment="center"):
    st.title(LIBRARY.shown_title, anchor=False, width="stretch")
    everyones = is_host and is_shared(lab) and asks_to_see(lab)
    if is_host:
        IMPORT.link(IMPORT.shown_title, icon="upload", primary=True)

only = run_filter(lab, RunFilter() if everyones else as_seen_by(lab, RunFilter()), label_set)
outcomes = {outcome: count for (outcome,), count in sorted(count_by(lab, only, "outcome").items())}
total = sum(outcomes.values())
with st.container(horizontal=True, vertical_alignment="center"):
    st.markdown(tally(outcomes), width="stretch")
    if is_host:
        if ticked:
            if st.button(_("Study the {n:,} picked", n=len(ticked))):
                ask_for_study(lab, RunFilter(id=sorted(ticked)), ticked)
            st.button(_("Unpick"), on_click=ticked.clear, type="tertiary")
        elif total and st.button(_("Start a study"), help=_("Draws a random sample of these runs, to read and label")):
            ask_for_study(lab, only, ticked)
        batch_actions(next(iter(only.batch), None))

if total:
    listing = st.container(gap="xsmall")
    part = pager(total)
    rows = list_runs(lab, only, part.stop - part.start, part.start, newest=True)
    if everyones:
        note_seen(lab, [row.id for row in rows if row.settled])
    with listing:
        run_list(rows, label_and_delete, others=everyones)
elif any(map(parameter, FILTERS)):
    own = [_("Only your own labels count until you show others'.")] if only.viewer and only.label else []
    st.info(
        " ".join(
            [_("No run matches. A search finds the runs that hold every word, whole, in the trace or in notes."), *own]
        )
    )
    st.button(_("Clear the filters"), on_click=set_address, kwargs=dict.fromkeys(FILTERS))
else:
    st.info(_("There are no runs yet. Import some, or make one on the Step page."))
