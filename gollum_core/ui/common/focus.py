"""The points that the chemist has clicked or lassoed, which the table, map and card all follow."""

from collections.abc import Iterable, Sequence

import streamlit as st

from gollum_core.campaign.levels.parameters import Conditions
from gollum_core.campaign.state import Run
from gollum_core.ui.common.session import Opened


def _key(campaign: Opened) -> str:
    return f"focus {campaign.id} {hash(tuple(campaign.state.setup.named('parameter')))}"


def get(campaign: Opened) -> list[Conditions]:
    points: list[Conditions] = st.session_state.get(_key(campaign), [])
    return points


def on(campaign: Opened, points: Iterable[Conditions]) -> None:
    st.session_state[_key(campaign)] = list(points)


def on_run(campaign: Opened, run_id: int) -> None:
    runs = (run for run in campaign.state.runs if run.id == run_id)
    on(campaign, (campaign.state.conditions(run) for run in runs))


def run_ids(campaign: Opened, runs: Sequence[Run]) -> list[int]:
    """Those of the runs that are in focus."""
    if not (points := set(get(campaign))):
        return []
    return [r.id for r in runs if campaign.state.conditions(r) in points]
