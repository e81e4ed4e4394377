"""Buttons that fetch a pack or a local model, and the progress of any background job."""

import streamlit as st

from pages.components.session import literal
from pages.components.watch.view import rerun_on
from react_core.common.language import _, pgettext
from react_core.files.packs import pack_named
from react_core.models.local.files import known_models
from react_core.models.local.hub import size_in_words
from react_core.services import jobs
from react_core.services.lab import Lab
from react_core.services.transfer.downloads import download_key, start_download


@st.fragment
def _progress(lab: Lab, key: str, place: str) -> None:
    rerun_on(lab, f"progress:{place}:{key}", f"job:{key}", rest=0.5)
    job = jobs.job_status(lab, key)
    if job is None or not job.active:
        st.rerun()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.progress(
            min(job.share or 0.0, 1.0), _("Stopping…") if job.stop_asked else literal(job.note or _("Starting…"))
        )
        st.button(
            _("Cancel"), key=f"cancel:{place}:{key}", on_click=jobs.stop, args=(lab, key), disabled=job.stop_asked
        )


def job_progress(lab: Lab, key: str, place: str = "") -> bool:
    """Shows a job's progress, or why it failed. True while it runs; the page is redrawn when it ends."""
    job = jobs.job_status(lab, key)
    if job and job.active:
        _progress(lab, key, place)
    elif job and job.state == "failed":
        st.error(literal(job.error), icon=":material/error:")
    return bool(job and job.active)


def _download_button(lab: Lab, name: str, size: int, place: str, *, primary: bool) -> None:
    if lab.role != "owner":
        st.info(_("Ask the host to download this."))
    elif not job_progress(lab, download_key(name), place) and st.button(
        pgettext("button", "Download {size}", size=size_in_words(max(size, 1e6))),
        key=f"download:{place}:{name}",
        icon=":material/download:",
        type="primary" if primary else "secondary",
    ):
        start_download(lab, name)
        st.rerun()


def offer_pack(lab: Lab, name: str, *, primary: bool = True) -> None:
    pack = pack_named(name)
    with st.container(border=True):
        st.markdown(f"**{literal(_(pack.title))}**")
        about = _(
            "By {credit}. Licence: {licence}. Fetched once from GitHub, and checksummed.",
            credit=_(pack.credit),
            licence=_(pack.licence),
        )
        st.caption(literal(about))
        _download_button(lab, name, pack.size, "", primary=primary)


def offer_model(lab: Lab, name: str, place: str) -> None:
    st.caption(_("Recorded runs work at once. For anything else the model is fetched once from Hugging Face."))
    _download_button(lab, name, known_models()[name].download_bytes, place, primary=False)
