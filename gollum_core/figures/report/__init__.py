"""The report for a group leader: its conclusion, its scheme, its table of runs, and the page."""

from gollum_core.figures.report.page import report_page

__all__ = ["report_page"]
