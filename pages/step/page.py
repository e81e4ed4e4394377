"""Step: one run, a turn at a time."""

import streamlit as st

from pages.components.address import parameter, parameters, replace_address
from pages.components.downloads import offer_pack
from pages.components.links import LESSONS, STEP
from pages.components.model_picker import model_picker
from pages.components.question_picker import point_address_at, question_picker
from pages.components.run_view.view import Column, show_runs
from pages.components.session import current_lab
from pages.components.setup_picker import point_address_at_setup, setup_picker, style_picker
from pages.components.shop_picker import NoGoal
from react_core.common.language import CHINESE, _, current_language
from react_core.datasets.catalog import DatasetInfo
from react_core.files.packs import is_fetched
from react_core.models.local.files import needs_download
from react_core.services.batches.presets import usual_styles
from react_core.services.lessons.lesson_progress import is_newcomer
from react_core.services.runs.queries import find_run
from react_core.services.runs.recordings import CHINESE_DATASET, recording_of
from react_core.services.runs.settings import chosen_model
from react_core.services.runs.stepping import ModelAndWiki
from react_core.tasks.plugins import missing_for
from react_core.trace import Question, Run, Setup

CLEARS = ("run",)


def stands_in(recording: Run, setup: Setup) -> bool:
    """For a run that this lab cannot make. Its replies alone would not do: the engine or the clock answers them."""
    is_alike = setup.but(model=recording.setup.model, wiki=recording.setup.wiki) == recording.setup
    return is_alike and (needs_download(setup.model) or missing_for(recording.question.task) is not None)


lab = current_lab()
stored = find_run(lab, parameter("run"))
if stored:
    point_address_at(stored.question)
    point_address_at_setup(stored.setup)
elif parameters("run"):
    replace_address(run=None)
    st.warning(_("That run is not in this lab. It may have been deleted."))
elif current_language() == CHINESE and not any(map(parameters, ("dataset", "q", "prompt"))):
    # A link that names a question or a prompt means the same for everybody.
    replace_address(dataset=CHINESE_DATASET)

with st.container(horizontal=True, vertical_alignment="center"):
    picked = question_picker(CLEARS, stored.question if stored else None)
    question = stored.question if stored else picked
    if isinstance(question, Question):
        style = style_picker(question.task, "style", usual_styles([chosen_model(lab)])[0], CLEARS)
        setup = setup_picker(lab, question, Setup(model=model_picker(lab, person=True), style=style), CLEARS)

if question is None:
    st.info(_("Type a question above. Add its gold answer if you want the run scored."))
elif isinstance(question, NoGoal):
    question.show(lab)
elif isinstance(question, DatasetInfo):
    offer_pack(lab, question.pack or "")
elif setup.prompt == "paper" and not stored and not is_fetched("paper-prompts"):
    offer_pack(lab, "paper-prompts")
else:
    recording = None if stored else recording_of(question)
    replayed = recording.id if recording and stands_in(recording, setup) and find_run(lab, recording.id) else ""
    column = Column("run", ModelAndWiki(setup.model, setup.wiki), draft=(question, setup), run_id=replayed)
    show_runs([column], replayed=replayed)
    if recording and not replayed:
        label = _("Open the recorded run of {model}", model=recording.setup.model.name)
        STEP.link(label, {"run": recording.id}, icon="play_circle")
    if not stored and is_newcomer(lab):
        LESSONS.link(_("New to ReAct? :primary[**Start with lesson 1**]"), {"lesson": "1-loop"}, icon="school")
