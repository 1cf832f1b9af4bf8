"""The columns that a table of deviations is given, when an answer takes them away again."""

import pytest
from conftest import campaign_from

from gollum_core import InputError
from gollum_core.campaign.edits.deviations import AS_TEXT, KEY, with_answer
from gollum_core.campaign.edits.goals import set_limit
from gollum_core.campaign.records.plans import Limit

TEXT = "deviation from standard conditions"
SHEET = f"""entry,{TEXT},yield
1,none,85
2,DMF instead of THF,40
3,toluene instead of THF,22
4,80 °C instead of 60 °C,71
"""


def test_a_column_with_a_limit_stays_since_the_file_would_not_open_without_it():
    state = set_limit(campaign_from(SHEET), Limit("temperature", highest=70))
    with pytest.raises(InputError, match="“temperature” has a goal or a limit"):
        with_answer(state, TEXT, KEY, AS_TEXT)
    state = with_answer(set_limit(state, Limit("temperature")), TEXT, KEY, AS_TEXT)
    assert [column.name for column in state.setup.columns] == ["entry", TEXT, "yield"]
