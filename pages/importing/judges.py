"""An outside judge's labels, from a sheet."""

from functools import partial
from pathlib import Path

import streamlit as st

from pages.components.links import AGREEMENT
from pages.components.session import literal
from pages.importing.upload import Upload, previewed, show_problems
from react_core.common.language import _
from react_core.services.lab import Lab
from react_core.services.transfer.judge_sheets import import_judge, preview_judge
from react_core.services.transfer.uploads import on_disk


def judge_from(lab: Lab, upload: Upload) -> None:
    name = st.text_input(_("The judge's name"), Path(upload.name).stem, key=f"judge:{upload.id}")
    found = previewed(lab, upload, partial(preview_judge, lab, name=name), "judge", name)
    show_problems(found.problems)
    if st.session_state.get("judge:imported") == (upload.id, name):
        st.success(literal(_("Imported. {our_summary}", our_summary=found.summary)), icon=":material/check:")
        AGREEMENT.link(_("Check the judge"), {"view": "judges", "judge": f"judge:{found.name}"}, icon="gavel")
        return
    st.markdown(literal(found.summary))
    if st.button(_("Import the judge's labels"), type="primary"):
        with st.spinner(_("Saving…")), on_disk(lab, upload.name, upload.content) as path:
            import_judge(lab, path, name)
            st.session_state["judge:imported"] = upload.id, name
        st.rerun()
