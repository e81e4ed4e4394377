"""One question in two to four columns, each a style and a model, or a stored run."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from pages.compare.lineup import (
    FEWEST,
    MOST,
    LineupColumn,
    read_lineup,
    remove_column,
    unused_style,
    with_styles,
    write_lineup,
)
from pages.components.address import (
    listed,
    on_this_page,
    parameters,
    replace_address,
    set_address,
    set_listed,
    with_place,
)
from pages.components.captions import distinct
from pages.components.downloads import offer_pack
from pages.components.links import COMPARE
from pages.components.model_picker import model_picker
from pages.components.question_picker import point_address_at, question_picker
from pages.components.run_view.view import Column, show_runs
from pages.components.session import literal
from pages.components.setup_picker import setup_picker
from pages.components.shop_picker import NoGoal
from react_core.common.errors import one_line
from react_core.common.language import _
from react_core.datasets.catalog import DatasetInfo
from react_core.files.packs import is_fetched
from react_core.models.registry import model_title
from react_core.records.filters import RunFilter, RunRow
from react_core.services.lab import Lab
from react_core.services.runs.queries import find_run, list_runs
from react_core.services.runs.recordings import telling_pair
from react_core.services.runs.settings import chosen_model, set_model
from react_core.services.runs.stepping import ModelAndWiki
from react_core.services.workshop.limits import as_seen_by
from react_core.styles.catalog import CLOSED_BOOK, style_title
from react_core.styles.variants import variant_title
from react_core.tasks.catalog import TASKS
from react_core.trace import ModelSpec, Question, Setup

CLEARS = ("runs",)
_MOST_STORED = 30
_SIGNS = {"right": "✓", "wrong": "✗", "open": "…", "unscored": "–"}
# Four sets of pickers have to share one line, so a model's name may be cut short.
_STYLE = """<style>
[class*="st-key-pickers-"] { flex-wrap: nowrap !important; container-type: inline-size }
[class*="st-key-pickers-"] > * { min-width: 0 !important }
[class*="st-key-pickers-"] > :nth-child(1) { flex: 1 0 6.5rem }
[class*="st-key-pickers-"] > :nth-child(2) { flex: 0 1 auto }
[class*="st-key-pickers-"] > :nth-child(n+3) { flex: none }
[class*="st-key-pickers-"] button * { min-width: 0 }
[class*="st-key-pickers-"] button p { overflow: hidden; text-overflow: ellipsis; white-space: nowrap }
:is([class*="st-key-stored-"], [class*="st-key-remove-"]) button [data-testid=stMarkdownContainer] {
  position: absolute; opacity: 0; width: 1px; overflow: hidden
}
@container (width < 21rem) {
  [class*="st-key-pickers-"] button [data-testid=stMarkdownContainer] { position: absolute; opacity: 0; width: 1px }
}
</style>"""


def _stored_caption(row: RunRow) -> str:
    origin = _("fork at turn {turn}", turn=row.fork_turn) if row.parent_id else row.batch
    answer = row.answer and one_line(row.answer, 30)
    parts = [style_title(row.style), variant_title(row.variant), answer, model_title(row.model), origin]
    return literal(f"{_SIGNS[row.outcome]} {' · '.join(filter(None, parts))}")


def _stored_picker(lab: Lab, question: Question, number: int) -> None:
    key = f"stored-{number}"

    def take(run_id: str) -> None:
        set_listed("runs", number, run_id)
        st.session_state[key] = False

    popover = st.popover(
        _("Stored runs"), icon=":material/history:", key=key, on_change="rerun", help=_("Show a stored run")
    )
    if not popover.open:
        return
    with popover, st.container(width=520, gap=None):
        rows = list_runs(lab, as_seen_by(lab, RunFilter(question_key=[question.key])), _MOST_STORED, newest=True)
        st.caption(
            _("Stored runs of this question, newest first.") if rows else _("This question has no stored run yet.")
        )
        for row in rows:
            st.button(
                _stored_caption(row), key=f"take:{number}:{row.id}", type="tertiary", on_click=take, args=[row.id]
            )
        st.button(_("Clear this column"), f"clear:{number}", icon=":material/refresh:", on_click=take, args=[""])


def _model_place(number: int) -> str:
    return f"column {number + 1}"  # not translated: a stored key


def _remove(lab: Lab, number: int) -> None:
    """The columns to its right move up, and take their models with them."""
    count = len(listed("styles"))
    models = [chosen_model(lab, _model_place(later)) for later in range(number + 1, count)]
    for later, model in enumerate([*models, chosen_model(lab)], number):
        st.session_state[f"compare:model:{later}"] = model
        if lab.role == "owner":
            set_model(lab, model, _model_place(later))
    remove_column(number)


def _pickers(lab: Lab, question: Question, place: LineupColumn, number: int, *, removable: bool) -> ModelSpec:
    key = f"style:{number}"

    def restyle() -> None:
        set_address(styles=with_place("styles", number, st.session_state[key]), runs=with_place("runs", number, ""))

    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key=f"pickers-{number}"):
        st.session_state[key] = place.style
        styles = {style: style_title(style) for style in (*TASKS[question.task].styles, place.style)}
        label = _("Style of column {number}", number=number + 1)
        st.selectbox(
            label,
            list(styles),
            format_func=distinct(styles),
            key=key,
            on_change=on_this_page(restyle),
            label_visibility="collapsed",
        )
        model = model_picker(lab, _model_place(number))
        _stored_picker(lab, question, number)
        if removable:
            remove = _("Remove column {number}", number=number + 1)
            st.button(remove, f"remove-{number}", icon=":material/close:", on_click=_remove, args=[lab, number])
    # Choosing another model asks for that model's run.
    before = st.session_state.get(f"compare:model:{number}")
    st.session_state[f"compare:model:{number}"] = model
    if place.run and before not in (None, model) and place.run.setup.model != model:
        set_listed("runs", number, "")
    return model


def _plain(question: Question) -> Question:
    """Without the paragraphs that a diagnosis supplied to one fork."""
    return question.but(details={name: value for name, value in question.details.items() if name != "context"})


def question_view(lab: Lab, top: DeltaGenerator) -> None:
    asked = any(parameters(name) for name in COMPARE.parameters if name != "view")
    if not asked and find_run(lab, telling_pair()[0]):
        replace_address(runs=",".join(telling_pair()))
    places = read_lineup(lab)
    stored = next((place.run for place in places if place.run), None)
    if stored:
        point_address_at(stored.question)
    with top:
        picked = question_picker(CLEARS, stored.question if stored else None)
    question = _plain(stored.question) if stored else picked
    if question is None:
        st.info(_("Type a question above. Add its gold answer if you want the runs scored."))
    elif isinstance(question, NoGoal):
        question.show(lab)
    elif isinstance(question, DatasetInfo):
        offer_pack(lab, question.pack or "")
    elif question.task in TASKS:
        _columns(lab, top, question, with_styles(places, TASKS[question.task].styles))
    else:
        write_lineup([place for place in places if place.run])
        show_runs(
            [Column("runs", ModelAndWiki(chosen_model(lab)), place=n) for n in range(sum(bool(p.run) for p in places))]
        )


def _columns(lab: Lab, top: DeltaGenerator, question: Question, places: list[LineupColumn]) -> None:
    write_lineup(places)
    with top:
        shared = setup_picker(lab, question, Setup(model=chosen_model(lab)), CLEARS)
        addition = ["styles", len(places), unused_style([each.style for each in places], TASKS[question.task].styles)]
        st.button(
            _("Add a column"), icon=":material/add:", disabled=len(places) == MOST, on_click=set_listed, args=addition
        )
    columns = []
    for number, (place, area) in enumerate(zip(places, st.columns(len(places), gap="medium"), strict=True)):
        with area:
            model = _pickers(lab, question, place, number, removable=len(places) > FEWEST)
        limit = None if place.style in CLOSED_BOOK else shared.max_steps
        setup = shared.but(model=model, style=place.style, max_steps=limit)
        columns.append(Column("runs", ModelAndWiki(model, shared.wiki), draft=(question, setup), place=number))
    st.html(_STYLE)
    if shared.prompt == "paper" and not is_fetched("paper-prompts"):
        offer_pack(lab, "paper-prompts")
    else:
        show_runs(columns)
