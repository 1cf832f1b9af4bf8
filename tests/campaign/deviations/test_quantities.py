import pytest

from gollum_core.campaign.deviations.quantities import setting_of

SETTINGS = {
    "60 °C": "temperature",
    "300 K": "temperature",
    "30 mins": "time",
    "50 mmol/L": "concentration",
    "10 bar": "pressure",
    "5 mA": "current",
    "300 mV": "voltage",
    "600 rpm": "stirring",
    "1 ml/min": "flow rate",
    "2 mL": "",
    "2 equiv": "",
    "5": "",
}


@pytest.mark.parametrize(("amount", "setting"), SETTINGS.items())
def test_a_unit_gives_away_the_setting(amount, setting):
    assert setting_of(amount) == setting
