"""A chemist who is quicker than the page loses no entry to the widgets that it still shows."""

from driving import button, saved, until
from playwright.sync_api import expect
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from test_browser_typing import open_page

from gollum_core import Campaign
from gollum_core.campaign.edits.parameters import mark_level


class Lag:
    """Holds back what the app sends, as a busy browser does."""

    def __init__(self, page):
        self.page, self.held = page, None
        page.route_web_socket("**/_stcore/stream", self._connect)

    def _connect(self, browser_end):
        self.send = browser_end.send
        browser_end.connect_to_server().on_message(self._carry)

    def _carry(self, message):
        if self.held is None:
            self.send(message)
        else:
            self.held.append(message)

    def finished_pages(self):
        kinds = (ForwardMsg.FromString(message).WhichOneof("type") for message in self.held)
        return sum(kind == "script_finished" for kind in kinds)

    def in_quick_succession(self, *actions):
        """The app has answered each before the next, and the browser has seen no answer."""
        self.page.locator("[data-test-script-state=notRunning]").wait_for()
        self.held = []
        for action in actions:
            before = self.finished_pages()
            action()
            until(self.page, lambda before=before: self.finished_pages() > before)
        held, self.held = self.held, None
        for message in held:
            self.send(message)


def test_a_stock_is_not_undone_by_the_menu_that_still_says_undiluted(page, app, folder):
    campaign = Campaign.from_levels({"base": ["Cs2CO3", "DBU"], "t": [1, 2]}, {"yield": "max"})
    campaign.set_scale(0.1)
    campaign.dose("base", "2 equiv")
    lag = Lag(page)
    open_page(page, app, folder, campaign.state, "plate")
    button(page, "Details").click()
    box = page.get_by_role("textbox", name="Stock 1.2", exact=True)
    box.fill("0.5")
    go_on = button(page, "Continue to the next experiments")
    lag.in_quick_succession(lambda: box.press("Enter"), go_on.click)
    page.wait_for_url("**/next?*")
    state = saved(page, folder)
    assert state.setup.reagents[0].stocks == {"DBU": 0.5}
    assert [event.text for event in state.events if "stock" in event.text] == [
        "Changed the stock of DBU"
    ]


def test_a_mark_is_not_put_back_by_the_menu_that_still_shows_it(page, app, folder):
    campaign = Campaign.from_levels({"base": ["Cs2CO3", "DBU"], "t": [1, 2]}, {"yield": "max"})
    lag = Lag(page)
    open_page(page, app, folder, mark_level(campaign.state, "base", "DBU", "poor"), "space")
    expect(page.get_by_role("combobox", name="expect of level 2")).to_have_value("probably poor")
    take_off = button(page, "Take off all marks")
    lag.in_quick_succession(take_off.click, button(page, "Continue to the reagents").click)
    page.wait_for_url("**/reagents?*")
    assert saved(page, folder).parameter("base").expected == {}
