"""Input past a limit is refused within a small allowance of memory and of processor time."""

import subprocess
import sys

HEAD = "env: mountain_car\nepisodes: 5\n"
SARSA = "agent: {name: sarsa, alpha: 0.1}\n"
MANY = "{from: 0.001, to: 1, num: 1000}"
BOMB = "a0: &a0 [1, 1, 1, 1, 1, 1, 1, 1, 1]\n" + "".join(
    f"a{i}: &a{i} [{', '.join([f'*a{i - 1}'] * 9)}]\n" for i in range(1, 12)
)
TOO_MUCH = {
    "size": HEAD + "#" * 3_000_000,
    "nesting": "env: " + "[" * 100 + "]" * 100,
    "values": "env: [" + "1," * 900_000 + "]",
    "aliases": BOMB,
    "configurations": HEAD
    + f"agent: {{name: sarsa, alpha: {MANY}, epsilon: {MANY}, gamma: {MANY}}}",
    "across parts": HEAD
    + f"agent: {{name: sarsa, alpha: {MANY}}}\nseed: {{from: 0, to: 9999, num: 9999}}",
    "cases": HEAD + f"agent: {{name: sarsa, alpha: {MANY}}}\ncases: [" + "{}, " * 5000 + "]",
    "runs": HEAD + f"agent: {{name: sarsa, alpha: {MANY}}}\nruns: 100000",
    "tiles": HEAD + SARSA + "features: {name: tiles, tiles: 100000}",
    "fourier": "env: acrobot\nepisodes: 5\n" + SARSA + "features: {name: fourier, order: 1000}",
    "network": HEAD + SARSA + "features: {name: mlp, layers: [100000, 100000]}",
    "episodes": "env: mountain_car\nepisodes: 1e9\n" + SARSA,
    "monte carlo": HEAD + "agent: {name: mc_control, alpha: 0.1}\nmax_episode_steps: 1e10",
    "transitions": "env: {name: random_walk, states: 1e6, jump: 1e6}\nepisodes: 5\n" + SARSA,
}


def allowance():
    import resource

    resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))
    resource.setrlimit(resource.RLIMIT_CPU, (20, 20))


ALL_IN_TURN = """
import sys
from rlexp import InputError, run
for path in sys.argv[1:]:
    try:
        run(path)
    except InputError as error:
        print(repr(str(error)))
"""


def test_refusals(tmp_path):
    for what, text in TOO_MUCH.items():
        (tmp_path / what).write_text(text)
    command = sys.executable, "-c", ALL_IN_TURN, *TOO_MUCH
    said = subprocess.check_output(command, cwd=tmp_path, preexec_fn=allowance, text=True)
    for what, message in zip(TOO_MUCH, said.splitlines(), strict=True):
        assert "limit" in message or "at most" in message, what
    assert not (tmp_path / "results").exists()
