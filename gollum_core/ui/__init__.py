"""The widgets that pages are made of. The only part of the package that imports Streamlit."""
