"""The labels that a page's figures come from, as a sheet."""

import streamlit as st

from pages.components.chart.figures import file_stem
from react_core.common.language import _
from react_core.services.lab import Lab
from react_core.services.labels.failure_modes import Scope
from react_core.services.transfer.label_sheets import label_lines


def labels_button(lab: Lab, scope: Scope) -> None:
    if lab.role != "owner" or len(scope.batches) > 1:
        return
    batch, study = next(iter(scope.batches), None), scope.study.name if scope.study else None
    st.download_button(
        _("Labels"),
        lambda: "".join(label_lines(lab, batch, study=study)).encode("utf-8-sig", errors="replace"),
        f"{file_stem(study or batch or 'react-lab')}-labels.csv",
        "text/csv",
        help=_("Everyone's labels and the final ones, as a CSV file from which kappa and alpha can be recomputed"),
        on_click="ignore",
        icon=":material/download:",
    )
