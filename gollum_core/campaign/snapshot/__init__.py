"""A campaign as the engine sees it, and where its runs stand.

The engine gets a `Snapshot` and never a `State`, so it cannot change a campaign.
"""
