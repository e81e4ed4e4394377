"""Why did it fail? One run's diagnosis, or a batch's score under each repair."""

import streamlit as st

from pages.components.address import parameter, parameters, replace_address
from pages.components.session import current_lab
from pages.diagnose.batch import batch_view
from pages.diagnose.one_run import run_view
from pages.diagnose.start import start_view
from react_core.common.language import _
from react_core.records.filters import RunFilter
from react_core.services.runs.queries import list_runs
from react_core.services.workshop.limits import as_seen_by

lab = current_lab()
found = list_runs(lab, as_seen_by(lab, RunFilter(id=[parameter("run")], purpose=())), limit=1)

if found:
    run_view(lab, found[0])
elif parameters("batch"):
    batch_view(lab)
else:
    if parameters("run"):
        replace_address(run=None, diagnosis=None)
        st.warning(_("That run is not in this lab. It may have been deleted."))
    start_view(lab)
