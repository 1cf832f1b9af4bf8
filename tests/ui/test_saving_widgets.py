"""Widgets that save, where a browser cannot be made to send two entries at once."""

from conftest import SMALL, campaign_from
from streamlit.testing.v1 import AppTest

from gollum_core.campaign.storage.folder import Shelf
from gollum_core.ui.common.session import page


def test_a_saved_form_is_emptied_although_a_box_is_refused_with_it(home):
    shelf = Shelf(home / "campaigns")
    campaign_id = shelf.add(campaign_from(SMALL))
    app = AppTest.from_string(page("goals").read_text("utf-8"), default_timeout=120)
    app.session_state["campaign"] = campaign_id

    def widget(label):
        return next(each for each in [*app.text_input, *app.button] if each.label == label)

    app.run()
    widget("Result 1 is at least").set_value("plenty")
    widget("Another result that you measure").set_value("purity")
    widget("Add the result").click().run()

    assert shelf.load(campaign_id).setup.named("result") == ["yield", "purity"]
    assert "Not saved." in "".join(each.proto.body for each in app.get("html"))
    assert widget("Result 1 is at least").value == ""
    assert widget("Another result that you measure").value == ""
