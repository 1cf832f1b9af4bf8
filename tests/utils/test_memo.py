import gc

import pytest

from gollum_core.utils.garbage import ending_soon, uncollected
from gollum_core.utils.memo import Memo


def test_each_works_only_on_what_is_new():
    memo, seen = Memo(), []
    one, two, three = [1], [2], [3]

    def doubled(*items):
        return memo.each("slot", items, lambda item: seen.append(item[0]) or 2 * item[0])

    first = doubled(one, two)
    assert doubled(one, three, two) == [2, 6, 4]
    assert doubled(one) == [2]
    assert (first, seen) == ([2, 4], [1, 2, 3, 2])


def test_each_starts_again_for_another_source_and_keeps_a_list_that_comes_to_the_same():
    memo, one, two = Memo(), [1], [2]

    def times(factor, *items):
        return memo.each("slot", items, lambda item: factor * item[0], factor)

    first = times(2, one, two)
    assert times(2, one, [2]) is first
    assert (times(2, one, [5]), first) == ([2, 10], [2, 4])
    assert times(3, one, two) == [3, 6]


def test_the_collector_is_back_after_a_failure_and_not_before():
    @uncollected()
    def fail():
        with uncollected():
            pass
        assert not gc.isenabled()
        raise KeyError

    with pytest.raises(KeyError):
        fail()
    assert gc.isenabled()


def test_one_command_never_collects_what_it_made_while_uncollected():
    passes = []
    gc.collect()
    gc.callbacks.append(listener := lambda phase, about: passes.append(about["generation"]))
    try:
        with ending_soon():
            with uncollected():
                made = [[] for _ in range(200_000)]
            assert gc.get_freeze_count() > len(made)
    finally:
        gc.callbacks.remove(listener)
    assert (passes, gc.get_freeze_count(), gc.isenabled()) == ([], 0, True)
