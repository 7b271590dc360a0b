import pytest

from tests.git.simulation import StagingTeam, Team


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_a_team_loses_doubles_and_revives_nothing(world, seed):
    assert Team(world, seed).play(50) == []


def test_so_does_a_team_in_which_someone_runs_the_previous_release(world, not_upgraded):
    assert Team(world, 4, not_upgraded).play(40) == []


def test_so_does_a_team_in_which_someone_stages(world):
    assert StagingTeam(world, 5).play(25) == []
