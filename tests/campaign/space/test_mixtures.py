"""Ingredients that add up, of which a run has only a few, or just one."""

import itertools
import random
import re
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from conftest import campaign_from

from gollum_core import Campaign, InputError
from gollum_core.campaign.edits import levels, rules
from gollum_core.campaign.edits.parameters import add_parameter, empty_campaign
from gollum_core.campaign.edits.rules import keep_tie
from gollum_core.campaign.levels.typed_levels import read_levels
from gollum_core.campaign.records.plans import AtMost, Clause, Exclusion, Sum
from gollum_core.campaign.snapshot.snapshot import snapshot_of
from gollum_core.campaign.space.inferred_rules import ties_of
from gollum_core.engine.acquisition.large_space import MAX_SCANNED


def sheet(names, rows):
    lines = [
        ",".join([*map(str, row), f"{10 + index * 37 % 80}.5"]) for index, row in enumerate(rows)
    ]
    return campaign_from("\n".join([",".join([*names, "yield"]), *lines]), parameters=list(names))


def space(state):
    return snapshot_of(state).space


def amounts(state, most=500):
    return np.array(space(state).sample(most, 0), dtype=float)


def links(state):
    return ties_of(state)


def from_nothing(**typed):
    state = empty_campaign("test", "yield")
    for name, text in typed.items():
        state = add_parameter(state, name, read_levels(text))
    return state


def oxides(count):
    return [f"oxide_{a}{b}" for a in "ab" for b in "abcdefghijklmnop"][:count]


THIRDS_AND_SIXTHS = [
    (33, 33, 33, 0),
    (17, 17, 0, 67),
    (0, 50, 17, 33),
    (50, 0, 50, 0),
    (17, 33, 17, 33),
    (67, 17, 17, 0),
    (0, 0, 33, 67),
    (33, 17, 33, 17),
    (0, 33, 33, 33),
    (17, 17, 17, 50),
]


def test_picks_have_the_total_that_the_rows_have_but_for_rounding():
    state = sheet(oxides(4), THIRDS_AND_SIXTHS)
    picks = amounts(state)
    assert set(picks.sum(axis=1)) == {100}
    assert picks[picks > 0].min() > 10
    # No run comes back with only its rounding changed, and each can still be repeated.
    assert abs(picks[:, None] - np.array(THIRDS_AND_SIXTHS)).sum(axis=2).min() > 10
    made = list(snapshot_of(state).measured)
    assert space(state).runnable(list(map(space(state).as_set, made))) == made


@pytest.mark.parametrize("own_rule", [False, True], ids=["link", "rule"])
@pytest.mark.parametrize(
    ("count", "total", "decimals", "repeats"),
    [(7, 5, 2, 1), (10, 100, 1, 1), (20, 1, 3, 1), (20, 100, 2, 1), (8, 1, 12, 3)],
)
def test_many_ingredients_with_many_amounts(count, total, decimals, repeats, own_rule):
    table = (np.random.default_rng(0).dirichlet(np.ones(count), 30) * total).round(decimals)
    state = sheet(oxides(count), table.repeat(repeats, axis=0).tolist())
    if own_rule:
        (link,) = links(state)
        state = keep_tie(state, link.key, False)
        state = rules.add_rule(state, Sum(tuple(oxides(count)), total))
    picks, span = amounts(state), np.ptp(table, axis=0)
    assert len(picks) == 500
    assert picks.sum(axis=1) == pytest.approx(total)
    # A round setting stands for the measured values within 2% of it.
    assert (picks >= 0.98 * table.min(axis=0)).all()
    assert (picks <= 1.02 * table.max(axis=0)).all()
    assert (picks == picks.round(4)).all()
    assert (np.ptp(picks, axis=0) > span / 3).all()


def two_of_five(nothing):
    chance = random.Random(1)
    for pair in itertools.permutations(range(5), 2):
        share = chance.choice([25, 50, 75])
        yield [dict(zip(pair, (share, 100 - share), strict=True)).get(i, nothing) for i in range(5)]


@pytest.mark.parametrize("nothing", [0, ""])
def test_a_sheet_with_two_of_five_gets_picks_with_two_until_unlinked(nothing):
    rows = list(two_of_five(nothing))
    state = sheet(oxides(5), rows)
    picks = amounts(state)
    assert (set((picks > 0).sum(axis=1)), set(picks.sum(axis=1))) == ({2}, {100})
    assert not {tuple(cell or 0 for cell in row) for row in rows} & set(map(tuple, picks))
    _, limit = links(state)
    assert "more than 2 of oxide_aa" in limit.text
    assert (amounts(keep_tie(state, limit.key, False)) > 0).sum(axis=1).max() == 4


def test_few_additives_at_a_time_need_no_total():
    chance = random.Random(0)
    pairs = [chance.sample(range(6), 2) for _ in range(25)]
    rows = [[chance.choice([1, 2, 7]) if i in pair else 0 for i in range(6)] for pair in pairs]
    assert (amounts(sheet(oxides(6), rows)) > 0).sum(axis=1).max() == 2


def test_ingredients_that_come_and_go_freely_have_no_limit():
    for seed in range(30):
        rows = np.random.default_rng(seed).choice([0, 0, 3, 7], (12, 6)).tolist()
        assert links(sheet(oxides(6), rows)) == []


def test_the_chemists_own_limit_counts_amounts_and_named_additives():
    state = from_nothing(a="0; 1; 2", b="0; 5", additive="none; LiCl; KF", temp="20; 40")
    limit = AtMost(("a", "b", "additive"), 1)
    limited = rules.add_rule(state, limit)
    assert (space(limited).count(), space(limited).removed_by(limit)) == (12, 24)
    assert rules.remove_rule(limited, limit) == state
    with pytest.raises(InputError, match="“temp” is in every run"):
        rules.add_rule(state, AtMost(("a", "temp"), 1))
    with pytest.raises(InputError, match="but not all"):
        rules.add_rule(state, AtMost(("a", "b"), 2))


@pytest.mark.parametrize(
    ("on", "off"), [("1", "0"), ("TRUE", "FALSE"), ("x", ""), ("yes", "no"), ("1", "")]
)
def test_a_column_for_each_base_and_solvent_gives_one_of_each(on, off):
    names = ["KOH", "NEt3", "KOAc", "MeCN", "water", "temp"]
    rows = [
        [*(on if place in (i % 3, 3 + i % 2) else off for place in range(5)), 20 + 15 * (i % 5)]
        for i in range(14)
    ]
    state = sheet(names, rows)
    assert Counter((row[:3].count(on), row[3:5].count(on)) for row in space(state)) == {(1, 1): 16}
    if on == "x":
        assert levels.unexplained_blanks(state, state.parameters[0]) == []


@pytest.mark.parametrize("seed", range(15))
def test_overlapping_rules_agree_with_a_plain_filter_and_draw_evenly(seed):
    chance, names = random.Random(seed), list("abcde")
    state = from_nothing(**dict.fromkeys(names, "0; 0.1; 0.2; 0.5"))
    order = chance.sample(range(5), 5)
    exact, capped, few = order[:3], order[2:], chance.sample(range(5), 4)
    for rule in (
        Sum(tuple(names[i] for i in exact), 0.7),
        Sum(tuple(names[i] for i in capped), 0.6, at_most=True),
        AtMost(tuple(names[i] for i in few), 3),
        Exclusion((Clause("a", lowest=0.2), Clause("e", ("0",)))),
    ):
        state = rules.add_rule(state, rule)
    wanted = sorted(
        tuple(f"{tenths / 10:g}" for tenths in row)
        for row in itertools.product([0, 1, 2, 5], repeat=5)
        if sum(row[i] for i in exact) == 7
        and sum(row[i] for i in capped) <= 6
        and sum(row[i] > 0 for i in few) <= 3
        and not (row[0] >= 2 and row[4] == 0)
    )
    assert (space(state).count(), sorted(space(state))) == (len(wanted), wanted)
    (block,) = space(state).blocks
    drawn = Counter(block.draw(chance) for _ in range(100 * len(wanted)))
    assert sorted(drawn) == wanted
    assert 55 < min(drawn.values()) <= max(drawn.values()) < 145


def test_the_search_finds_the_best_few_of_twelve_ingredients(monkeypatch):
    names = oxides(12)
    campaign = Campaign.from_levels(
        {name: range(0, 61, 2) for name in names}, {"r": "max"}, method="no-language-model"
    )
    for rule in (Sum(tuple(names), 100), AtMost(tuple(names), 4)):
        campaign.state = rules.add_rule(campaign.state, rule)
    assert space(campaign.state).count() > MAX_SCANNED
    rows = pd.DataFrame(amounts(campaign.state, 50), columns=names)
    campaign.record(rows.assign(r=rows[names[2]] + rows[names[7]]))
    monkeypatch.setattr("gollum_core.campaign.space.candidates._MOST_SAMPLED_LEVELS", 12 * 200)
    sample = amounts(campaign.state)
    picks = campaign.suggest(2)[names]
    assert set(picks.sum(axis=1)) == {100}
    assert (picks > 0).sum(axis=1).max() <= 4
    assert picks[names[2]][0] + picks[names[7]][0] >= 96 > (sample[:, 2] + sample[:, 7]).max()


def test_more_candidates_than_a_float_can_count():
    names = [f"x{index}" for index in range(450)]
    state = sheet(names, np.random.default_rng(0).choice([1, 2, 4, 7, 9], (60, 450)).tolist())
    assert re.match(r"\d\.\de\+31\d candidates", space(state).describe())
    assert len(space(state).sample(10, 0)) == 10
