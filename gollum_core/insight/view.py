"""All that is known of a campaign's last fit, and which of it may be claimed."""

from dataclasses import dataclass, replace
from functools import cached_property

from gollum_core.campaign.levels.parameters import Conditions
from gollum_core.campaign.records.setup import Setup
from gollum_core.campaign.snapshot.snapshot import Aim, Snapshot
from gollum_core.campaign.state import Prediction, Run, State
from gollum_core.insight.map.layout import Layout, Map
from gollum_core.insight.map.regions import Region
from gollum_core.insight.verdict import Verdict
from gollum_core.outputs import Examination, Replay, Survey


@dataclass(frozen=True, eq=False)
class Checks:
    digest: str
    verdicts: dict[str, Verdict]
    examinations: dict[str, Examination]
    """Both are keyed by the result's name."""


@dataclass(frozen=True, eq=False)
class View:
    """The parts arrive one by one, so each says which snapshot it was made from."""

    digest: str | None = None
    """That of the snapshot behind the suggestions."""
    notes: tuple[str, ...] = ()
    subject: tuple[str, ...] = ()
    """The goal and the parameters that the other parts are about."""
    survey: Survey | None = None
    map: Map | None = None
    checks: Checks | None = None
    replay: Replay | None = None

    def about(self, setup: Setup) -> "View":
        """Without the parts that were made for another goal or other parameters."""
        subject = (repr(setup.goal), *setup.named("parameter"))
        return self if self.subject == subject else View(self.digest, self.notes, subject)

    def prediction(self, result: str, row: Conditions) -> Prediction | None:
        """What the last fit predicts, if it placed these conditions."""
        survey = self.survey
        if survey is None or result not in survey.forecasts or row not in survey.places:
            return None
        return survey.forecasts[result].at(survey.places[row])

    def superseded(self, run: Run, aim: Aim, row: Conditions) -> Prediction | None:
        """The prediction that the run was suggested with, if the last fit's reads otherwise."""
        saved, now = run.predictions.get(aim.goal.result), self.prediction(aim.goal.result, row)
        if saved and now and aim.scale.interval(saved) != aim.scale.interval(now):
            return saved
        return None

    def verdict(self, result: str) -> Verdict | None:
        """The verdict on the fit behind the predictions."""
        if self.checks and self.survey and self.checks.digest == self.survey.digest:
            return self.checks.verdicts.get(result)
        return None

    def trusts(self, result: str) -> bool:
        verdict = self.verdict(result)
        return verdict is not None and verdict.kind == "predicts"

    def remembers(self, result: str) -> bool:
        """Whether the predictions rest on earlier campaigns. They are shown, but prove nothing."""
        verdict = self.verdict(result)
        return verdict is not None and verdict.kind == "remembered"

    def claims(self, result: str) -> Examination | None:
        """The effects and what is left to gain, if the model has shown that it can predict."""
        found, verdict = self.examination(result), self.verdict(result)
        if not found or not verdict or verdict.kind != "predicts":
            return None
        if verdict.firm:
            return found
        influences = [
            replace(each, effects=[replace(effect, clear=False) for effect in each.effects])
            for each in found.influences
        ]
        return replace(found, influences=influences)

    def examination(self, result: str) -> Examination | None:
        if self.checks and self.verdict(result):
            return self.checks.examinations.get(result)
        return None

    def layout(self, result: str) -> Layout:
        """The pretrained one for a model that fails, since a fit sorts even random results."""
        assert self.map
        verdict = self.verdict(result)
        stands = verdict is not None and verdict.kind in ("predicts", "unchecked")
        nothing_to_sort = self.remembers(result) and self.survey and self.survey.from_memory
        if self.map.finetuned and (stands or nothing_to_sort):
            return self.map.finetuned
        return self.map.pretrained

    def regions(self, result: str) -> list[Region]:
        """Those of the layout. None is called good or bad on the word of an unproven model."""
        stands = self.trusts(result) or self.remembers(result)
        return [each for each in self.layout(result).regions if stands or not each.standing]


@dataclass(frozen=True)
class Subject:
    """One result of a campaign as it stands, with what the last fit said."""

    state: State
    whole: Snapshot
    view: View
    result: str

    @cached_property
    def aim(self) -> Aim:
        return next(aim for aim in self.whole.aims if aim.goal.result == self.result)

    @cached_property
    def snapshot(self) -> Snapshot:
        return self.whole.about(self.aim)
