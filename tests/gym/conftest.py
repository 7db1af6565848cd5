import pytest
from gym_kit import spec

import rlexp


@pytest.fixture
def run(tmp_path):
    def run(env, agent=(), **keys):
        return rlexp.run(spec(env, agent, **keys), out=tmp_path / "out", workers=1)

    return run
