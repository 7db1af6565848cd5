"""Input past a limit is refused within a small allowance of memory and of processor time."""

import sys

import pytest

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
    resource.setrlimit(resource.RLIMIT_CPU, (10, 10))


@pytest.mark.parametrize("what", TOO_MUCH)
def test_refusal(cli, tmp_path, what):
    (tmp_path / "big.yaml").write_text(TOO_MUCH[what])
    limit = allowance if sys.platform == "linux" else None  # others do not enforce these
    message = cli("run", "big.yaml", code=2, preexec_fn=limit).stderr
    assert "limit" in message or "at most" in message
    assert not (tmp_path / "results").exists()
