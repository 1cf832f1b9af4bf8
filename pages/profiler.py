from gollum_core.ui import window
from gollum_core.ui.common import fitting, session
from gollum_core.ui.profiler.page import profiler

campaign_id = session.campaign_id()
drawn = fitting.news(campaign_id)
campaign = fitting.ready_campaign()

session.show_title(campaign)
settings = profiler(campaign)
fitting.follow(campaign_id, drawn)
if settings:
    window.show(campaign, settings)
