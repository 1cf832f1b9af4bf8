"""Bytes to a table of text with cell addresses, and tables to CSV and Excel."""
