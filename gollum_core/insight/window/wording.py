"""A window and a robust setting in sentences and tables."""

import math
from collections.abc import Collection, Mapping, Sequence

from gollum_core.campaign.levels.parameters import Conditions, Parameter
from gollum_core.campaign.records.plans import Limit
from gollum_core.campaign.snapshot.names import Name, readable
from gollum_core.campaign.snapshot.snapshot import Snapshot
from gollum_core.campaign.snapshot.window import (
    PROBABILITIES,
    Robustness,
    Window,
    WindowAnswer,
    WindowRequest,
)
from gollum_core.sheets.cells.numbers import write_number
from gollum_core.utils.wording import shortened

ROBUST_AND_BEST = ("most robust", "best predicted")


def chance(probability: float) -> str:
    """Rounded down, and never certain."""
    return (
        f"{min(math.floor(100 * probability + 1e-9), 99)}%" if probability >= 0.01 else "under 1%"
    )


def claim(snapshot: Snapshot, answer: WindowAnswer) -> str:
    """As in `Yield stays above 90% with time from 2 to 5 h`, and how sure that is."""
    request, window = answer.request, answer.window
    demands = _demands(snapshot, request, "stays ")
    if window is None:
        where = _at(snapshot, request.held)
        sure = f"{request.probability:.0%} sure"
        return f"There is no window{where} in which it is {sure} that {demands}."
    spans = [
        f"{readable(p).words} from {_between(readable(p), *window.ends[p.name])}"
        for p in snapshot.parameters
        if p.name in window.ends
    ]
    spans += [f"{readable(name).words} making up the total" for name in window.making_up]
    moving = {*window.ends, *window.making_up}
    levels = zip(snapshot.parameters, window.centre, strict=True)
    where = _at(snapshot, {p.name: level for p, level in levels if p.name not in moving})
    return (
        f"{_capital(demands)} with {_joined(spans)}{where and ','}{where}. "
        f"The probability that this holds throughout is {chance(window.probability)}."
    )


def caveats(snapshot: Snapshot, answer: WindowAnswer) -> list[str]:
    """What a window does not promise."""
    if (window := answer.window) is None:
        return []
    scale = snapshot.scale
    said = [
        "That is the average result at each setting. Single runs scatter around it: 9 in 10 lie "
        f"within about ±{scale.difference(window.scatter)}{scale.unit}, and one run at the weakest "
        f"corner passes with a chance of {chance(window.single_run)}."
    ]
    grids = [readable(p).words for p in snapshot.parameters if p.name in window.ends and not p.span]
    if grids:
        said.append(f"For {_joined(grids)}, it speaks of the grid's settings and none between.")
    return said


def lower_probability(answer: WindowAnswer) -> float | None:
    """The highest of the usual ones with which a window of a useful size holds."""
    reached = answer.easier.probability if answer.easier else 0
    lower = (each for each in PROBABILITIES if each < answer.request.probability)
    return max((each for each in lower if each <= reached), default=None)


def what_holds(snapshot: Snapshot, answer: WindowAnswer) -> str | None:
    """Where there is no window or a narrow one, what a wider one would hold."""
    if (easier := answer.easier) is None:
        return None
    request, ways = answer.request, []
    if easier.threshold:
        ways.append(f"for {describe(snapshot, easier.threshold)}")
    if lower := lower_probability(answer):
        ways.append(f"with a probability of {lower:.0%}")
    if ways:
        return f"{'A wider one' if answer.window else 'One'} holds {', or '.join(ways)}."
    if easier.probability >= request.probability:
        return "The rules leave no more room."
    return f"The hardest to meet is {describe(snapshot, easier.hardest)}."


def describe(snapshot: Snapshot, limit: Limit, verb: str = "") -> str:
    """As in `ee above 95%`."""
    name = next(readable(aim) for aim in snapshot.aims if aim.goal.result == limit.result)
    if limit.lowest is not None and limit.highest is not None:
        ends = f"within {_between(name, limit.lowest, limit.highest)}"
    elif limit.lowest is not None:
        ends = f"above {name.amount(write_number(limit.lowest))}"
    else:
        ends = f"below {name.amount(write_number(limit.highest or 0))}"
    return f"{name.words} {verb}{ends}"


def confirming_table(snapshot: Snapshot, window: Window) -> dict[str, list[str]]:
    rows = window.confirming
    kinds = ["weak corner" if row in window.corners else "centre" for row in rows]
    moving = {*window.ends, *window.making_up}
    return {"Run": kinds, **_columns(snapshot, rows, moving)}


def robust_claim(snapshot: Snapshot, found: Robustness) -> str:
    result, text = snapshot.goal.result, snapshot.scale.text
    name = readable(snapshot.aims[0])
    robust, best = (name.amount(text(each.worst[result])) for each in (found.robust, found.best))
    if found.robust.conditions == found.best.conditions:
        return f"The best predicted setting is also the most robust: {name.words} {best} at worst."
    return (
        f"Within the tolerances, {name.words} is predicted to be {robust} at worst around the most "
        f"robust setting, and {best} around the best predicted one."
    )


def robust_table(
    snapshot: Snapshot, request: WindowRequest, found: Robustness
) -> dict[str, list[str]]:
    both = (found.robust, found.best)
    names = [parameter.name for parameter in snapshot.parameters]
    table = {"Setting": list(ROBUST_AND_BEST)}
    table |= _columns(snapshot, [each.conditions for each in both], names)
    for aim in snapshot.aims:
        if (result := aim.goal.result) in found.best.worst:
            name, text = readable(aim), aim.scale.text
            table[f"Predicted {name}"] = [text(each.predicted[result]) for each in both]
            table[f"Worst {name}"] = [text(each.worst[result]) for each in both]
    header = f"Probability that {_demands(snapshot, request, 'stays ')}"
    return table | {header: [chance(each.probability) for each in both]}


def _columns(
    snapshot: Snapshot, rows: Sequence[Conditions], names: Collection[str]
) -> dict[str, list[str]]:
    columns: dict[str, list[str]] = {}
    for index, parameter in enumerate(snapshot.parameters):
        if parameter.name in names:
            header = str(readable(parameter))
            cells = [_bare(parameter, row[index]) for row in rows]
            columns[parameter.name if header in columns else header] = cells
    return columns


def _demands(snapshot: Snapshot, request: WindowRequest, verb: str) -> str:
    others = [describe(snapshot, limit) for limit in request.limits]
    return _joined([describe(snapshot, request.threshold, verb), *others])


def _at(snapshot: Snapshot, levels: Mapping[str, str]) -> str:
    """As in ` at ligand XPhos and time 2 h`, or nothing."""
    said = []
    for parameter in snapshot.parameters:
        if (level := levels.get(parameter.name)) is not None:
            name, bare = readable(parameter), _bare(parameter, level)
            is_amount = parameter.number(level) is not None
            said.append(f"{name.words} {name.amount(bare) if is_amount else bare}")
    return f" at {_joined(said)}" if said else ""


def _bare(parameter: Parameter, level: str) -> str:
    """An amount without its unit."""
    number = parameter.number(level)
    return (shortened(level, 40) or "(blank)") if number is None else write_number(number)


def _between(name: Name, lowest: float, highest: float) -> str:
    return f"{write_number(lowest)} to {name.amount(write_number(highest))}"


def _joined(parts: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))


def _capital(text: str) -> str:
    """`ee` and `pH` keep their small letter."""
    word = text.split()[0]
    return text.capitalize()[0] + text[1:] if len(word) > 2 and word.islower() else text
