"""An experiment's estimate, its prices and its cap."""

import streamlit as st

from pages.components.session import literal, reported
from react_core.common.language import _, ngettext, pgettext
from react_core.services.batches.caps import Cap
from react_core.services.batches.estimates import estimate
from react_core.services.batches.plans import Plan
from react_core.services.batches.prices import DEAREST, Price, dollars, price_of, set_price
from react_core.services.lab import Lab
from react_core.trace import ModelSpec


def cap_fields(cap: Cap, place: str) -> Cap:
    # Streamlit lets a box be emptied only if it has no default.
    for name, limit in cap:
        st.session_state.setdefault(f"{name}:{place}", limit)
    calls = st.number_input(
        _("Cap on calls"), 1, 10**9, None, placeholder=pgettext("cap", "None"), key=f"calls:{place}"
    )
    cost = st.number_input(
        _("Cap on cost, in dollars"),
        0.0,
        1e9,
        None,
        0.5,
        "%g",
        placeholder=pgettext("cap", "None"),
        key=f"dollars:{place}",
    )
    return Cap(calls=calls, dollars=cost)


def _price(lab: Lab, model: ModelSpec) -> None:
    price = price_of(lab, model)
    said = _("{model}: price unknown.", model=model.name)
    if price:
        said = _(
            "{model}: {input} in and {output} out for a million tokens. {source}, {dated}.",
            model=model.name,
            input=dollars(price.input),
            output=dollars(price.output),
            source=_(price.source),
            dated=price.dated,
        )
    with st.container(horizontal=True, vertical_alignment="center"):
        st.container().caption(literal(said))
        with st.popover(_("Edit price"), type="tertiary"), st.form(f"price:{model.name}", border=False), reported():
            st.caption(_("Dollars for a million tokens"))
            read = st.number_input(_("Input"), 0.0, DEAREST, price.input if price else None, format="%g")
            written = st.number_input(_("Output"), 0.0, DEAREST, price.output if price else None, format="%g")
            cached = st.number_input(_("Cached input"), 0.0, DEAREST, price.cached if price else None, format="%g")
            if st.form_submit_button(_("Save")):
                if read is None or written is None:
                    st.error(_("Type both the input and the output price."))
                    return
                set_price(lab, model.name, Price(input=read, output=written, cached=cached))
                st.rerun()


def _short(count: int) -> str:
    return f"{count / 1e6:,.1f} M" if count >= 1e6 else f"{count / 1e3:.0f} k" if count >= 1e4 else f"{count:,}"


def show_estimate(lab: Lab, plan: Plan) -> None:
    found = estimate(lab, plan)
    with st.container(border=True, gap="xsmall"):
        st.markdown(ngettext("**Estimate for {n:,} run**", "**Estimate for {n:,} runs**", found.runs))
        with st.container(horizontal=True, horizontal_alignment="distribute"):
            st.metric(pgettext("count", "Calls"), f"{found.calls:,}", width="content")
            st.metric(pgettext("count", "Tokens"), _short(found.input_tokens + found.output_tokens), width="content")
            st.metric(pgettext("duration", "Time"), found.time, width="content")
            st.metric(_("Cost"), literal(dollars(found.cost)), width="content")
        guess = (
            " " + _("The time is a guess until {names} has made a run here.", names=", ".join(found.untimed))
            if found.untimed
            else ""
        )
        st.caption(
            literal(
                _(
                    "At most {most_calls:,} calls. Recorded and cached replies make it less.",
                    most_calls=found.most_calls,
                )
                + guess
            )
        )
        if found.wiki_note:
            st.caption(literal(found.wiki_note))
        for model in {each.model.name: each.model for each in plan.setups if each.model.backend != "local"}.values():
            _price(lab, model)
