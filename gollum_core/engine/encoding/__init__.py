"""Runs the language model: texts to embeddings, with the frozen layers' work cached."""
