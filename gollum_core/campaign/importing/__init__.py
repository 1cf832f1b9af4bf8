"""A filled-in sheet taken into a campaign, from the app or from a program.

`intake` is the way in. It reads the sheet in the campaign's terms (`columns`, `rows`), finds each
row's run (`matching`), lists what differs (`comparing`, `preview`) and applies it (`changes`).
"""
