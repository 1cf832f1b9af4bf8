"""What the profiler's pictures show, in words."""

from gollum_core.campaign.snapshot.dials import Dials
from gollum_core.campaign.snapshot.snapshot import Snapshot
from gollum_core.insight.profiler.planes import NEAR
from gollum_core.outputs import Profile


def of_curves(snapshot: Snapshot, dials: Dials, profile: Profile) -> str:
    parts = [
        "Each column moves one parameter and holds the others.",
        "Nine in ten new runs should fall in the band or the bar.",
    ]
    if snapshot.limits:
        parts.append("Dashed orange lines are limits.")
    if not all(all(curve.slice.allowed) for curve in profile.curves):
        parts.append("What is hatched is ruled out.")
    if any(dials.making_up(curve.slice.places) for curve in profile.curves):
        parts.append("The other parts of a sum make up for a move, in their proportions.")
    if len(profile.curves) < len(profile.settings):
        shown = f"{len(profile.curves)} of {len(profile.settings)} parameters"
        parts.append(f"These are {shown}, taken by how much they matter at the best run.")
    return " ".join(parts)


def of_contour(snapshot: Snapshot) -> str:
    shade = "Shade lies on the side where a limit is missed. " if snapshot.limits else ""
    return (
        f"{shade}Nearby runs have the same levels as this slice, and their other amounts are "
        f"within {NEAR:.0%} of the range."
    )
