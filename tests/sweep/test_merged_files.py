"""`merge` takes results as a user has them: moved, named freely, and among their views."""

import pytest
from support import Program, Result, assert_same_bits


@pytest.fixture
def expected(workshop):
    # The stocked results name the inputs of another folder, which stays where it is.
    for seed, name in enumerate(("a.hdf", "b.hdf"), 1):
        workshop("job.ini", "--device", "cpu", "--seed", seed, "-o", name)
    workshop("merge", "a.hdf", "b.hdf", "-o", "expected.hdf")
    return Result(workshop.folder / "expected.hdf")


def test_results_merge_without_the_files_that_they_were_made_from(workshop, expected, tmp_path):
    moved = workshop.folder.rename(tmp_path / "moved")
    for path in list(moved.iterdir()):
        if path.name not in ("a.hdf", "b.hdf"):
            path.unlink()
    Program(moved)("merge", "a.hdf", "b.hdf", "-o", "all.hdf")
    assert_same_bits(Result(moved / "all.hdf"), expected)


def test_runs_from_before_and_after_a_move_merge(workshop, expected, tmp_path):
    moved = Program(workshop.folder.rename(tmp_path / "moved"))
    moved("job.ini", "--device", "cpu", "--seed", 2, "-o", "later.hdf")
    moved("merge", "a.hdf", "later.hdf", "-o", "all.hdf")
    assert_same_bits(Result(moved.folder / "all.hdf"), expected)


@pytest.mark.parametrize("folder", ["", "workshop/"], ids=["here", "from above"])
def test_a_pattern_may_match_the_views_too(workshop, expected, folder):
    names = sorted(folder + path.name for path in workshop.folder.glob("[ab].*hdf"))
    assert [name.removeprefix(folder) for name in names[:3]] == ["a.grid.hdf", "a.hdf", "a.surface.hdf"]
    start = workshop.folder.parent if folder else workshop.folder
    Program(start)("merge", *names, "-o", "all.hdf")
    assert_same_bits(Result(start / "all.hdf"), expected)


def test_a_view_without_its_result_is_refused(workshop):
    assert "b.hdf" in workshop("merge", "a.hdf", "b.surface.hdf", "-o", "all.hdf", status=2).stderr


def test_a_result_may_have_any_name(workshop, expected):
    (workshop.folder / "a.hdf").rename(workshop.folder / "first")
    workshop("merge", "first", "b.hdf", "-o", "all.hdf")
    assert_same_bits(Result(workshop.folder / "all.hdf"), expected)
