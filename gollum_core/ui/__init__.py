"""The widgets that `pages/` are made of, in a folder for each step of the work.

This is the only package that imports Streamlit. It holds no logic that a program could want.
"""
