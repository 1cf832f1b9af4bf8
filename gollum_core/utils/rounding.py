"""Rounding to significant digits."""


def to_digits(value: float, digits: int) -> float:
    return float(f"{value:.{digits}g}")


def without_noise(value: float) -> float:
    """To 12 digits, so that 0.30000000000000004 is 0.3."""
    return to_digits(value, 12)
