"""Profiles of one fit at any settings, for the page and for `Campaign`."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial

from gollum_core.campaign.levels.parameters import Conditions, check_parameters
from gollum_core.campaign.snapshot.dials import Dials
from gollum_core.campaign.snapshot.snapshot import Snapshot
from gollum_core.errors import InputError
from gollum_core.outputs import Ask, Profile, Section, Survey

NO_MODEL = "The profiler takes at least two results that differ."
_SECTIONS = "gollum_core.engine.analysis.profile:sections"


def dials_of(snapshot: Snapshot, survey: Survey) -> Dials:
    return Dials(snapshot.space, partial(survey.best_first, snapshot.goal))


class Profiler:
    def __init__(self, snapshot: Snapshot, survey: Survey, ask: Ask) -> None:
        """The survey has to be of this snapshot."""
        if survey.profile is None:
            raise InputError(NO_MODEL)
        self.snapshot, self.order, self.start = snapshot, survey.order, survey.profile.settings
        self.dials = dials_of(snapshot, survey)
        predicted = survey.profile.point.forecasts
        self.aims = [aim for aim in snapshot.aims if aim.goal.result in predicted]
        self._ask = ask
        self._names = [parameter.name for parameter in snapshot.parameters]
        self._last_plane: tuple[object, Section | None] = (None, None)

    def profile(
        self, settings: Conditions, places: Iterable[int], pair: tuple[int, int] | None
    ) -> Profile:
        """With a curve for each of the `places`. A plane is kept while only its own pair moves."""
        slices = [self.dials.point(settings), *(self.dials.curve(settings, p) for p in places)]
        if pair is None:
            return Profile.of(self._ask(_SECTIONS, slices))
        held = (pair, [level for place, level in enumerate(settings) if place not in pair])
        last, plane = self._last_plane
        if held == last:
            return replace(Profile.of(self._ask(_SECTIONS, slices)), plane=plane)
        found = Profile.of(self._ask(_SECTIONS, [*slices, self.dials.plane(settings, pair)]))
        self._last_plane = held, found.plane
        return found

    def settings_given(self, cells: Mapping[str, str]) -> Conditions:
        """The best predicted run, with these levels by the parameter's name."""
        check_parameters(cells, self._names)
        given = {self._names.index(name): cell for name, cell in cells.items()}
        changes = {place: self.dials[place].read(cell) for place, cell in given.items()}
        if (settings := self.dials.moved(self.start, changes)) is None:
            raise InputError("With these amounts, no settings of the other parts make up the sum.")
        return settings

    def pair_given(self, across: str, up: str) -> tuple[int, int]:
        check_parameters([across, up], self._names)
        pair = self._names.index(across), self._names.index(up)
        if not self.dials.can_cross(*pair):
            raise InputError(
                f"A contour takes two amounts that can be set each on its own, and “{across}” and "
                f"“{up}” are not such a pair."
            )
        return pair
