"""Tells what was set from what was measured, by where a column stands and how it varies.

Sheets put what was set on the left and what was measured on the right. Set values repeat, or are
of a kind with other parameters. Measured ones vary freely, and go with the goal. A header's words
are one sign among these, and where the signs disagree the column gets a doubt.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

from gollum_core.campaign.records.setup import Column, ColumnKind, Doubt, Span
from gollum_core.campaign.roles import bookkeeping
from gollum_core.campaign.roles.evidence import Evidence
from gollum_core.campaign.roles.round_settings import propose_settings
from gollum_core.campaign.roles.sums import constant_sums
from gollum_core.sheets.cells import headers
from gollum_core.sheets.cells.amounts import common_unit, holds_numbers, named_unit
from gollum_core.sheets.cells.numbers import read_quantity

_SAME_THING = 0.97
"""A correlation with the goal that no parameter has while others vary too."""
_MOST_UNNAMED_RESULTS = 4


def as_parameter(name: str, cells: Sequence[str], kind: ColumnKind) -> Column:
    if not holds_numbers(name, cells):
        return Column(name, "parameter", kind)
    unit = common_unit(name, distinct := set(cells))
    numbers = {cell: q.in_unit(unit) or 0.0 for cell in distinct if (q := read_quantity(cell))}
    values = [numbers[cell] for cell in cells if cell in numbers]
    in_unit = unit or named_unit(name)
    offered = None if headers.names_compound(name) else propose_settings(values, name, in_unit)
    if isinstance(offered, Span):
        return Column(name, "parameter", kind, numeric=True, span=offered)
    return Column(name, "parameter", kind, numeric=True, settings=offered)


def is_named_result(name: str, own: Evidence) -> bool:
    """Under a header that surely names a result, one cell that looks like one will do."""
    if not headers.names_result(name) or headers.names_prediction(name):
        return False
    return own.holds_any_result if headers.surely_names_result(name) else own.holds_numbers


class Layout:
    """Where in a sheet its parameters and its results stand."""

    def __init__(
        self, sheet: Mapping[str, Evidence], results: Sequence[str], known: Mapping[str, Column]
    ) -> None:
        self._sheet, self._known = sheet, known
        self._goal_name = results[0]
        self._goal = sheet[results[0]]
        self._places = {name: place for place, name in enumerate(sheet)}
        self._first_result = min(self._places[name] for name in results)
        unknown = [name for name in sheet if name not in known]
        self._named_results = {name for name in unknown if is_named_result(name, sheet[name])}
        unnamed = [name for name in unknown if name not in self._named_results]
        found = {name: bookkeeping.bookkeeping_column(name, sheet, self._goal) for name in unnamed}
        self._bookkeeping = {name: column for name, column in found.items() if column}
        self.ingredients = self._ingredients(unnamed)
        """The columns before the results that add up to a constant."""
        for name in self.ingredients:
            self._bookkeeping.pop(name, None)
        self._varying = [name for name in unknown if name not in self._bookkeeping]

    def column(self, name: str) -> Column:
        own = self._sheet[name]
        if name in self._bookkeeping:
            return self._bookkeeping[name]
        if name in self._named_results:
            # `Purity` with a few levels, left of the solvent, may be that of a reagent.
            among = self._places[name] < min(self._last_setting, self._first_result)
            if among and own.count > 7 and own.holds_round_levels:
                return self._parameter(name, "set or measured")
            return Column(name, "result", "measured")
        if self._may_report_failure(name):
            return self._parameter(name, "set or measured")
        if not own.holds_numbers:
            return self._of_words(name)
        if own.comes_with(self._goal) and not self._is_named_setting(name):
            return Column(name, "result", "measured")
        if self._is_after_results(name):
            return self._after_results(name)
        return bookkeeping.nearly_constant(name, own) or self._before_results(name)

    def _of_words(self, name: str) -> Column:
        own = self._sheet[name]
        if bookkeeping.is_named_as_condition(name, self._sheet):
            return self._parameter(name)
        seldom_repeats = len(own.distinct) > len(own.filled) / 2
        sparse = len(own.filled) < len(own.cells) / 4
        among_results = self._is_after_results(name) or headers.names_result(name)
        if among_results or (own.is_wordy and (seldom_repeats or sparse)):
            return Column(name, "ignored", "notes")
        if own.is_in_blocks and headers.may_name_stage(name):
            return self._parameter(name, "set or bookkeeping")
        return self._parameter(name)

    def _after_results(self, name: str) -> Column:
        own = self._sheet[name]
        conditional = bookkeeping.is_named_as_condition(name, self._sheet)
        if headers.names_analyte(name) or headers.names_leftover(name):
            unclear = own.holds_round_levels
        elif conditional and (own.is_round or not own.varies_freely):
            # What changes once in a long sheet, far from the other parameters, may be a remark.
            aside = own.is_in_blocks and not headers.names_only_a_condition(name)
            return self._parameter(name, "set or bookkeeping" if aside else None)
        elif headers.names_only_a_condition(name) or (conditional and not self._is_designed):
            unclear = not self._tracks_goal(name)
        else:
            unclear = own.holds_round_levels and own.count == len(own.cells) > 7
        return Column(name, "result", "measured", doubt="set or measured" if unclear else None)

    def _before_results(self, name: str) -> Column:
        if self._may_count_runs(name):
            return self._parameter(name, "set or bookkeeping")
        if self._is_surely_ingredient(name):
            return self._parameter(name)
        is_free = self._sheet[name].holds_free_numbers
        aside = headers.names_side_result(name) and not self._is_named_setting(name)
        if self._is_like_goal(name) or (aside and is_free):
            return Column(name, "result", "measured")
        if self._seems_measured(name):
            return Column(name, "result", "measured", doubt="set or measured")
        if is_free and 0 <= self._last_setting <= self._places[name]:
            return self._at_the_border(name)
        return self._parameter(name)

    def _at_the_border(self, name: str) -> Column:
        """A free number between the last sure parameter and the goal."""
        beside_yield = headers.names_product(self._goal_name)
        stands_out = self._is_designed and (not self._sheet[name].is_round or "%" in name)
        if self._is_named_setting(name):
            # Among levels and beside no yield, a free `gel time` may be measured too.
            plain = headers.names_only_a_condition(name) or beside_yield
            return self._parameter(name, "set or measured" if stands_out and not plain else None)
        if self._is_like_a_setting(name):
            return self._parameter(name)
        if stands_out or self._tracks_goal(name):
            return Column(name, "result", "measured", doubt="set or measured")
        few = self._first_result - self._last_setting - 1 <= _MOST_UNNAMED_RESULTS
        unclear = not beside_yield and (few or "%" in name)
        return self._parameter(name, "set or measured" if unclear else None)

    def _is_surely_ingredient(self, name: str) -> bool:
        """Shares that close a designed sheet may also be those of the products."""
        if name not in self.ingredients:
            return False
        closing = min(self._places[each] for each in self.ingredients) > self._last_setting
        return not (closing and "%" in name and self._is_designed)

    def _seems_measured(self, name: str) -> bool:
        """By its header or its neighbours, however few values it has."""
        if headers.names_leftover(name) and self._tracks_goal(name):
            return True
        if self._places[name] < self._last_plain_setting or self._last_plain_setting < 0:
            return False
        found_later = headers.names_analyte(name) or headers.names_leftover(name)
        if headers.names_compound_share(name) or (found_later and not headers.names_amount(name)):
            return True
        return any(
            self._last_plain_setting < self._places[other] < self._places[name]
            for other in self._named_results
        )

    def _parameter(self, name: str, doubt: Doubt | None = None) -> Column:
        return replace(as_parameter(name, self._sheet[name].cells, "varies"), doubt=doubt)

    def _is_named_setting(self, name: str) -> bool:
        """By a condition's word or by a unit of dosing, and not as in `product conc`."""
        dosed = headers.unit(name) in ("equiv", "mol%", "wt%", "vol%", "rpm")
        named = bookkeeping.is_named_as_condition(name, self._sheet)
        return (named or dosed) and not headers.names_analyte(name)

    @cached_property
    def _settings(self) -> list[str]:
        """The columns that are parameters on their own evidence, from left to right."""

        def is_setting(name: str) -> bool:
            if name in self._known:
                return self._known[name].role == "parameter"
            if name in self._bookkeeping or name in self._named_results:
                return False
            own = self._sheet[name]
            if self._places[name] > self._first_result:
                return headers.names_only_a_condition(name) and not own.holds_free_numbers
            return self._is_named_setting(name) or not own.holds_free_numbers

        return list(filter(is_setting, self._sheet))

    def _last_before_results(self, names: Iterable[str]) -> int:
        """The place of the last of these columns that stands before the results, or −1."""
        places = (self._places[name] for name in names)
        return max((place for place in places if place < self._first_result), default=-1)

    @cached_property
    def _last_setting(self) -> int:
        return self._last_before_results(self._settings)

    @cached_property
    def _last_plain_setting(self) -> int:
        """Of the settings with words, or with a header that names nothing but a condition."""
        return self._last_before_results(
            name
            for name in self._settings
            if headers.names_only_a_condition(name) or not self._sheet[name].holds_numbers
        )

    @cached_property
    def _up_to_last_setting(self) -> list[str]:
        return [name for name in self._varying if self._places[name] <= self._last_setting]

    @cached_property
    def _is_designed(self) -> bool:
        """Whether the parameters come in levels, so that a column that does not stands out."""
        before = [self._sheet[n] for n in self._up_to_last_setting if n not in self._named_results]
        free = [own for own in before if own.holds_free_numbers]
        fine = [own for own in free if not own.is_round or (own.values % 1).any()]
        return self._last_setting >= 0 and len(fine) <= len(before) / 4

    @cached_property
    def _results_lead(self) -> bool:
        """Whether nothing that could be a parameter stands before the results."""
        others = [name for name in self._varying if name not in self._named_results]
        return self._last_before_results([*self._settings, *others]) < 0

    def _is_after_results(self, name: str) -> bool:
        """Whether it stands right of the results, where those follow the parameters."""
        return self._places[name] > self._first_result and not self._results_lead

    def _may_report_failure(self, name: str) -> bool:
        """A yes or no just before the results, which says whether there was anything to measure."""
        own, place = self._sheet[name], self._places[name]
        if len(own.distinct) != 2 or place >= self._first_result or self._is_named_setting(name):
            return False
        following = list(self._sheet)[place + 1]
        may_be_result = following == self._goal_name or self._sheet[following].holds_free_numbers
        return may_be_result and own.marks_failures(self._sheet[following])

    def _tracks_goal(self, name: str) -> bool:
        others_vary = len(self._settings) > 1 or name not in self._settings
        return others_vary and abs(self._sheet[name].correlation(self._goal)) > _SAME_THING

    def _is_like_goal(self, name: str) -> bool:
        """As `Y1` is like `Y2`, in a sheet that starts with `X1`."""
        return _stem(name) == _stem(self._goal_name) != _stem(self._varying[0])

    def _is_like_a_setting(self, name: str) -> bool:
        """As `X3` is like `X1`, and `salt B (g)` like `salt A (g)`."""
        unit = headers.unit(name)
        return any(
            _stem(other) == _stem(name) or (unit not in ("", "%") and headers.unit(other) == unit)
            for other in self._up_to_last_setting
        )

    def _may_count_runs(self, name: str) -> bool:
        """A clock that was logged with each run, or the number of its round."""
        own = self._sheet[name]
        if len(self._varying) < 2 or own.count < 10:
            return False
        if headers.may_name_stage(name):
            return True
        timed = headers.names_time(name) or not self._is_named_setting(name)
        return own.rises and timed and not own.is_round

    def _ingredients(self, names: Iterable[str]) -> set[str]:
        def may_be_one(name: str) -> bool:
            own, column = self._sheet[name], self._bookkeeping.get(name)
            # `NR` may be a number, or natural rubber.
            labels = column and (column.kind != "identifier" or own.is_counter)
            return not labels and self._places[name] < self._first_result and own.holds_numbers

        amounts = {name: self._sheet[name].numbers.tolist() for name in filter(may_be_one, names)}
        return {name for rule in constant_sums(amounts) for name in rule.parameters}


def _stem(header: str) -> str:
    """Without what numbers it: digits, or a capital that stands alone."""
    return re.sub(r"\d+|(?<=[ _])[A-Z](?![A-Za-z])", "#", header)
