import pytest

from tfkeys.call_stack import with_room_to_recurse

DIVES = 200


def dive(depth):
    return depth and dive(depth - 1)


def test_repeated_deep_recursion_asks_the_system_for_no_fresh_pages():
    resource = pytest.importorskip("resource")

    def page_faults():
        before = resource.getrusage(resource.RUSAGE_SELF).ru_minflt
        for _ in range(DIVES):
            dive(500)
        return resource.getrusage(resource.RUSAGE_SELF).ru_minflt - before

    assert with_room_to_recurse(page_faults) < DIVES
