"""The language model, as far as that takes no torch: its files, and the texts that it reads.

The app's own process uses this. Running the model is in `engine/encoding`.
"""
