"""The operating window, and the setting that stands tolerances best."""
