"""What the profiler's pictures show, in words."""

from gollum_core.insight.profiler.planes import NEAR

CURVES = (
    "Each column moves one parameter and holds the others. Nine in ten new runs should fall in the "
    "band or the bar. Orange lines are limits, and what is hatched is ruled out."
)
CONTOUR = (
    "Shade lies on the side where a limit is missed. Nearby runs have the same "
    f"levels as this slice, and their other amounts are within {NEAR:.0%} of the range."
)
