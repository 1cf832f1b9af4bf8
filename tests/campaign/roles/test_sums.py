"""Finding the columns that add up to one total."""

import numpy as np
import pytest

from gollum_core.campaign.roles.sums import constant_sums


def blends(rows, parts, total=1, decimals=2, seed=0):
    return (np.random.default_rng(seed).dirichlet(np.ones(parts), rows) * total).round(decimals)


def settings(rows, columns, seed=1):
    return np.random.default_rng(seed).choice([1.0, 2, 3, 5, 10, 20], (rows, columns))


def found(*tables, order=None):
    """Each sum's columns by their place before they were put in this order, with its total."""
    table = np.hstack(tables)
    order = range(table.shape[1]) if order is None else order
    amounts = {str(i): [None if np.isnan(v) else v for v in table[:, i].tolist()] for i in order}
    return {tuple(sorted(map(int, s.parameters))): s.total for s in constant_sums(amounts)}


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize(
    ("rows", "parts", "total", "decimals"),
    [(8, 3, 1, 2), (10, 3, 100, 0), (20, 7, 5, 2), (15, 20, 100, 1), (60, 30, 1, 3)],
)
def test_a_total_is_found_through_the_rounding(rows, parts, total, decimals, seed):
    mixture = blends(rows, parts, total, decimals, seed)
    assert found(mixture, settings(rows, 3)) == {tuple(range(parts)): total}


@pytest.mark.parametrize("others", [2, 25])
def test_two_sums_are_found_among_other_columns_despite_slips_and_blanks(others):
    first, second = blends(120, 4), blends(120, 8, 100, 1, seed=2)
    first[3, 0] *= 100
    first[[7, 50], 1] = second[9, 2] = np.nan
    second[11, 5] += 30
    order = np.random.default_rng(0).permutation(12 + others)
    assert found(first, second, settings(120, others), order=order) == {
        tuple(range(4)): 1,
        tuple(range(4, 12)): 100,
    }


def test_blanks_may_mean_none_of_an_ingredient():
    generator, table = np.random.default_rng(0), np.full((40, 5), np.nan)
    for row in table:
        share = generator.choice([10, 25, 50])
        row[generator.choice(5, 2, replace=False)] = share, 100 - share
    assert found(table, settings(40, 2)) == {(0, 1, 2, 3, 4): 100}


def test_a_small_ingredient_is_part_of_the_sum_and_a_small_setting_is_not():
    mixture, small = blends(20, 3, 100, 0), np.random.default_rng(3).integers(0, 2, (20, 2))
    mixture[:, 2] = 100 - mixture[:, :2].sum(axis=1) - small[:, 0]
    assert found(mixture, small) == {(0, 1, 2, 3): 100}


def test_each_group_of_ticks_is_its_own_sum():
    rows = np.arange(12)
    assert found(np.eye(3)[rows % 3], np.eye(2)[rows % 2], rows[:, None] * 7.3) == {
        (0, 1, 2): 1,
        (3, 4): 1,
    }


@pytest.mark.parametrize(("rows", "columns"), [(4, 6), (5, 12), (8, 14), (6, 40), (12, 8)])
def test_small_sheets_seldom_have_a_sum_by_chance(rows, columns):
    assert sum(bool(found(settings(rows, columns, seed))) for seed in range(40)) <= 1


def test_changing_one_thing_at_a_time_is_no_mixture():
    table = np.tile([50.0, 30, 20, 1], (60, 1))
    table[[0, 1, 2, 3], [0, 1, 2, 3]] = 60, 20, 25, 2
    assert found(table, np.arange(60.0)[:, None]) == {}


def test_wide_and_long_sheets():
    assert found(settings(200, 300), blends(200, 6), settings(200, 194, seed=5)) == {
        tuple(range(300, 306)): 1
    }
    assert found(blends(60_000, 5), settings(60_000, 4)) == {tuple(range(5)): 1}


@pytest.mark.parametrize(
    ("rows", "total"),
    [
        ([(0.33, 0.33, 0.33), (0.17, 0.67, 0.17), (0.17, 0.17, 0.67)], 1),
        ([(0, 50, 50), (33, 33, 33), (50, 0, 50), (50, 50, 0)], 100),
    ],
)
def test_a_few_rounded_blends_of_a_whole_are_enough(rows, total):
    assert found(np.array(rows), settings(len(rows), 2)) == {(0, 1, 2): total}


@pytest.mark.parametrize("others", [6, 30])
@pytest.mark.parametrize("repeats", [0, 400])
@pytest.mark.parametrize("total", [3, 5, 100, 250])
def test_an_exact_round_total_is_found_however_few_rows_vary(total, repeats, others):
    share = np.array([0.1, 0.5, 0.7, *[0.5] * repeats])[:, None] * total
    table = (share.round(6), settings(len(share), others) + 0.37, (total - share).round(6))
    assert found(*table) == {(0, others + 1): total}


@pytest.mark.parametrize("rows", [6, 9, 14])
def test_one_slip_in_a_small_sheet_leaves_the_sum(rows):
    mixture = blends(rows, 3, 100, 1)
    mixture[2, 1] += 10
    assert found(mixture, settings(rows, 2)) == {(0, 1, 2): 100}
