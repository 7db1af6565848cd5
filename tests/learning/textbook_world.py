"""What the transcribed algorithms stand on: one run of a task, and plain value functions.

The algorithms are in `textbook_control` and `textbook_prediction`. They handle one run, with dense
vectors and Python loops, and share only random numbers, dynamics and features with the engine.
"""

import numpy as np

from rlexp.core.randomness import keys_for, run_keys, uniform
from rlexp.features.base import SparseFeatures
from rlexp.registry import build


class World:
    """Counts steps and episodes, truncates episodes, and gives out the run's random numbers."""

    def __init__(self, config, run):
        self.env = build.problem(config).env
        self.keys = run_keys(config.seed, run)
        self.budget, self.cap = config.budget, config.max_episode_steps
        self.steps = self.episodes = 0
        self.lengths, self.rewards, self.endings = [], [], []

    def random(self, purpose, counter, width=1):
        return uniform(keys_for(self.keys, purpose), counter * width + np.arange(width))[:, None]

    def chance(self, purpose):
        return self.random(purpose, self.steps).item()

    def draw(self, purpose, odds):
        threshold = self.chance(purpose) * sum(odds)
        return next(i for i in range(len(odds)) if threshold < sum(odds[: i + 1]))

    @property
    def spent(self):
        return getattr(self, self.budget.unit) >= self.budget.number

    @property
    def interrupted(self):
        """Whether the budget has run out in the middle of an episode."""
        return self.spent and self.endings[-1] == "budget"

    def starts(self):
        """The first state of each episode that the budget allows."""
        while not self.spent:
            self.lengths.append(0)
            self.endings.append("budget")
            self.terminal = self.over = False
            yield self.env.start(self.random("start", self.episodes, self.env.start_draws))
            self.episodes += 1

    def step(self, S, A):
        """R and S′. Afterwards, `over` says that no step follows, and `terminal` why."""
        u = self.random("environment", self.steps, self.env.step_draws)
        S2, R, terminal = self.env.step(S, np.array(A)[..., None], u)
        self.steps += 1
        self.lengths[-1] += 1
        self.rewards.append(np.asarray(R).item())
        self.terminal = terminal.item()
        if self.terminal or self.lengths[-1] == self.cap:
            self.endings[-1] = "terminated" if self.terminal else "truncated"
        self.over = self.endings[-1] != "budget" or self.spent
        return self.rewards[-1], S2


class Settings:
    """An agent's settings as attributes. Those that decay give their present value."""

    def __init__(self, config, world):
        self.given, self.world = config.agent, world

    def __getattr__(self, key):
        start, end = self.given.get(key.rstrip("_")), self.given.get(f"{key}_end")
        if end is None:
            return start
        number, unit = self.world.budget
        share = min(getattr(self.world, unit) / (self.given["decay_over"] or number), 1)
        return {
            "linear": lambda: start + (end - start) * share,
            "exponential": lambda: start * (end / start) ** share,
            "inverse": lambda: start / (1 + (start / end - 1) * share),
        }[self.given["schedule"]]()


class Linear:
    """v̂(s) = wᵀx(s), or q̂(s, a) = wᵀx(s, a)."""

    def __init__(self, features, outputs, w):
        self.features, self.outputs, self.w = features, outputs, np.array(w, float)

    def __call__(self, S, A=0):
        return self.w @ self.gradient(S, A)

    def gradient(self, S, A=0):
        x = self.features.of(S)
        if isinstance(self.features, SparseFeatures):
            x = np.bincount(x[:, 0], minlength=self.features.size)[None]
        if x.ndim == 3:
            return x[0, A]
        stacked = np.zeros((self.outputs, x.size))
        stacked[A] = x[0]
        return stacked.ravel()


class OneHiddenLayer(Linear):
    """W₂ᵀ [tanh(W₁ᵀ [x, 1]), 1]"""

    def parts(self, S):
        x = np.append(self.features.of(S)[0], 1)
        W1, W2 = np.split(self.w, [len(x) * self.features.layers[0]])
        hidden = np.append(np.tanh(x @ W1.reshape(len(x), -1)), 1)
        return x, hidden, W2.reshape(len(hidden), self.outputs)

    def __call__(self, S, A=0):
        _, hidden, W2 = self.parts(S)
        return hidden @ W2[:, A]

    def gradient(self, S, A=0):
        x, hidden, W2 = self.parts(S)
        first = np.outer(x, (W2[:, A] * (1 - hidden**2))[:-1])
        return np.append(first, np.outer(hidden, np.arange(self.outputs) == A))


class Average:
    """The estimate R̄ of the average reward (Section 10.3, Exercises 10.8 and 10.9)."""

    def __init__(self, p):
        self.p, self.value, self.o = p, p.average_init, 0

    def move(self, error):
        self.o += self.p.beta * (1 - self.o)
        self.value += (self.p.beta / self.o if self.p.unbiased else self.p.beta) * error

    def learn(self, R, delta, rho=1):
        self.move(rho * (R - self.value if self.p.average_from == "reward" else delta))
