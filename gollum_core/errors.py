"""Faults whose message is written for the chemist."""


class GollumError(Exception):
    """Something the user can put right. The message says what, in plain text."""


class InputError(GollumError, ValueError):
    """A sheet, template, setting or campaign file cannot be used as it is."""


class ModelError(GollumError):
    """The language model, or a package that a method needs, cannot be downloaded or loaded."""


class FitNotAtHandError(GollumError):
    """A quick question has to wait: the fitter is busy, or no longer holds the campaign's fit."""
