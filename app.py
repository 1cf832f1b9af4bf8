"""GOLLuM Lab's pages, by the five steps of the work."""

import streamlit as st

from gollum_core.campaign.questions.next_step import Step
from gollum_core.ui.frame import run_pages
from gollum_core.ui.server import never_look_up_addresses, plotly_route


def main() -> None:
    run_pages(
        {
            Step.START: {"campaigns": "Campaigns", "data": "Data"},
            Step.SET_UP: {
                "space": "Space",
                "reagents": "Reagents",
                "goals": "Goals",
                "plate": "Plate",
                "template": "Template",
                "memory": "Memory",
            },
            Step.EXPERIMENTS: {"next": "Next experiments"},
            Step.RESULTS: {"results": "Results", "history": "History"},
            Step.INSIGHTS: {"insights": "Insights", "profiler": "Profiler"},
        }
    )


never_look_up_addresses()
# Given a script in place of a function, Streamlit would run `pages/` without this file.
app = st.App(main, routes=[plotly_route()])
