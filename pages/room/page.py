"""Room: as the host, a participant or the projector sees it."""

import streamlit as st

from pages.components.address import parameter
from pages.components.session import current_lab
from pages.room.host import host_view
from pages.room.participant import participant_view
from pages.room.projector import projector
from react_core.common.language import _
from react_core.services.workshop.access import current_room

lab = current_lab()
room = current_room(lab)
if room is None:
    st.info(_("No workshop is open. To teach a room from this computer, stop the app and start it like this:"))
    # not translated
    st.code("react-lab serve --workshop", language=None, width="content")
elif lab.role != "owner":
    participant_view(lab)
elif parameter("view") == "projector":
    projector(lab)
else:
    host_view(lab, room)
