import pytest

from tests.git.simulation import Team


@pytest.mark.parametrize("seed", [1, 2, 3, 4])
def test_a_team_loses_doubles_and_revives_nothing(world, seed):
    assert Team(world, seed).play(60) == []
