"""The widgets that `pages/` are made of: a module or a folder for each page, under its title.

`common` has what several pages share, `frame` surrounds every page and `server` starts the app.
This is the only package that imports Streamlit. It holds no logic that a program could want.
"""
