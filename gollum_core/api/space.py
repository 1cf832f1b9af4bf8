"""The calls of `Campaign` that change what can be suggested, and what is expected of it."""

from collections.abc import Iterable, Mapping, Sequence

from gollum_core.api import arguments
from gollum_core.api.base import CampaignBase
from gollum_core.campaign.edits import parameters as edits
from gollum_core.campaign.edits.goals import set_across
from gollum_core.campaign.edits.naming import parameters as naming
from gollum_core.campaign.edits.naming.levels import delete_level, rename_level, why_level_stays
from gollum_core.campaign.edits.rules import add_rule
from gollum_core.campaign.records.plans import AtMost, Clause, Exclusion, Rule, Sum
from gollum_core.campaign.records.setup import AcrossBy, Mark
from gollum_core.sheets.table import cell_of
from gollum_core.utils.progress import log


class SpaceCalls(CampaignBase):
    def add_levels(self, parameter: str, levels: Iterable[object]) -> None:
        """Add levels, or bring back withdrawn ones. They may be a mapping to their SMILES."""
        state = edits.add_levels(self.state, parameter, arguments.levels_given(levels))
        self._change(f"Added to {parameter}", state)

    def set_range(
        self,
        parameter: str,
        ends: str | tuple[float, float] | None = None,
        *,
        step: float | None = None,
    ) -> None:
        """Suggest any amount between the `ends`, as in `"30 to 110"`, rounded to the `step`.

        Without `ends`, they are its lowest and highest value to suggest from.
        """
        state = arguments.with_range(self.state, parameter, ends, step)
        self._change(f"Changed the range of {parameter}", state)

    def set_grid(self, parameter: str, amounts: str | Iterable[object] | None = None) -> None:
        """Suggest only these amounts. Without any, a range gets its former grid or a round one."""
        state = arguments.with_grid(self.state, parameter, amounts)
        self._change(f"Changed the settings of {parameter}", state)

    def withdraw(self, parameter: str, level: object) -> None:
        """Stop suggesting a level. Its results still teach the model."""
        state = edits.set_available(self.state, parameter, cell_of(level), False)
        self._change(f"Withdrew {level}", state)

    def rename(self, parameter: str, new: object, *, level: object = None) -> None:
        """Rename a parameter, or one `level` of it. Runs, rules and the template follow."""
        if level is None:
            state = naming.rename_parameter(self.state, parameter, cell_of(new))
        else:
            state = rename_level(self.state, parameter, cell_of(level), cell_of(new))
        self._change(f"Renamed {parameter if level is None else level} to {new}", state)

    def delete(self, parameter: str, *, level: object = None) -> None:
        """Delete a parameter, or one `level` of it. What runs have is only put out of use."""
        if level is None:
            stays = naming.why_parameter_stays(self.state, parameter)
            state = naming.delete_parameter(self.state, parameter)
        else:
            stays = why_level_stays(self.state, parameter, cell_of(level))
            state = delete_level(self.state, parameter, cell_of(level))
        self._change(f"Deleted {parameter if level is None else level}", state)
        if stays:
            log.warning(stays)

    def give(self, parameter: str, level: object) -> None:
        """Suggest for this level only, as for today's substrate. None ends that."""
        state = edits.set_given(self.state, parameter, None if level is None else cell_of(level))
        self._change(f"Changed the given {parameter}", state)

    def across(self, parameter: str | None, by: AcrossBy = "mean") -> None:
        """Look for one set of conditions for all levels of this parameter. None ends that.

        `by` says whether their mean result counts, or their `"worst"`.
        """
        self._change("Changed the scope", set_across(self.state, parameter, by))

    def expect(self, parameter: str, level: object, mark: Mark | None) -> None:
        """Mark a level as probably `"good"` or `"poor"`. None takes its mark off.

        A tuple is a range of amounts by its ends, either of which may be None.
        """
        if isinstance(level, tuple):
            ends = arguments.ends_of(parameter, level)
            state = edits.mark_range(self.state, parameter, *ends, mark)
            marked = Clause(parameter, (), *ends).describe()
        else:
            state = edits.mark_level(self.state, parameter, cell_of(level), mark)
            marked = f"{parameter} {cell_of(level)}"
        self._change(f"Changed what is expected of {marked}", state)

    def forbid(self, conditions: Mapping[str, object]) -> None:
        """Never suggest this combination. Each value is a level, a list of them, or a range.

        A range is a tuple of its ends, either of which may be None.
        """
        clauses = (arguments.clause_given(name, value) for name, value in conditions.items())
        self._add_rule(Exclusion(tuple(clauses)))

    def add_up(self, parameters: Sequence[str], total: float, *, at_most: bool = False) -> None:
        """Have these amounts add up to the total, or to no more than that."""
        self._add_rule(Sum(tuple(parameters), float(total), at_most))

    def at_most(self, count: int, parameters: Sequence[str]) -> None:
        """Allow a run no more than `count` of these ingredients."""
        self._add_rule(AtMost(tuple(parameters), count))

    def _add_rule(self, rule: Rule) -> None:
        state = add_rule(self.state, rule)
        self._change(f"Added the rule “{rule.describe()}”", state)
