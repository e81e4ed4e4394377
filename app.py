"""Navigation and access. The pages do the rest."""

import streamlit as st

from pages.server.startup import server_options
from react_core.common.paths import SHIPPED


def main() -> None:
    # not translated
    st.set_page_config(page_title="ReAct Lab", page_icon=str(SHIPPED / "pages/navigation/icon.svg"), layout="wide")
    st.logo(str(SHIPPED / "pages/navigation/logo.svg"), size="large")
    from pages.navigation.menu import navigate  # Here, so that the server listens before the libraries load.

    navigate()


if __name__ == "__main__":  # Streamlit's AppTest runs this file as a script.
    main()
else:
    server = st.App(main, **server_options())
