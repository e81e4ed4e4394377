"""The model, the samples and the budget of a diagnosis."""

import streamlit as st

from pages.components.downloads import offer_model
from pages.components.model_picker import model_picker
from react_core.common.language import _
from react_core.diagnosis.procedure import MOST_SAMPLES
from react_core.diagnosis.records import DiagnosisRequest
from react_core.diagnosis.testing import FEWEST_SAMPLES
from react_core.models.local.files import needs_download
from react_core.services.lab import Lab
from react_core.services.runs.settings import chosen_wiki
from react_core.trace import ModelSpec


def order_picker(lab: Lab, last: DiagnosisRequest | None, key: str, *, offline: bool = False) -> DiagnosisRequest:
    """Starts from `last`. A run that is `offline` stays there, whichever wiki is chosen."""
    model = model_picker(lab)
    last = last or DiagnosisRequest(model=model)
    samples = st.number_input(
        _("Samples a cell"), FEWEST_SAMPLES, MOST_SAMPLES, last.samples, key=f"n:{key}", width=140
    )
    budget = st.number_input(_("Budget in calls"), 1, None, last.budget, step=50, key=f"budget:{key}", width=150)
    return last.but(model=model, samples=samples, budget=budget, wiki=None if offline else chosen_wiki(lab).wiki)


def lacks_model(lab: Lab, model: ModelSpec) -> bool:
    """Offers the download, if one is needed."""
    lacking = needs_download(model)
    if lacking:
        offer_model(lab, model.name, "diagnose")
    return lacking
