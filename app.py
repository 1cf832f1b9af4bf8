"""GOLLuM Lab's pages, in the order of the work."""

import streamlit as st

from gollum_core.ui.frame import run_pages
from gollum_core.ui.server import never_look_up_addresses, plotly_route


def main() -> None:
    run_pages(
        {
            "campaigns": "Campaigns",
            "data": "Data",
            "space": "Space",
            "goals": "Goals",
            "plate": "Plate",
            "template": "Template",
            "next": "Next experiments",
            "results": "Results",
            "insights": "Insights",
            "history": "History",
        }
    )


never_look_up_addresses()
# Given a script in place of a function, Streamlit would run `pages/` without this file.
app = st.App(main, routes=[plotly_route()])
