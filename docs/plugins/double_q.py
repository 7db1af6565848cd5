"""An agent with its own policy and two named weight arrays."""

import numpy as np

import rlexp


@rlexp.register("double_q")
class DoubleQ(rlexp.Discounted, rlexp.StepSized):
    """Double Q-learning (Sutton & Barto, Section 6.7), acting by softmax on the mean values."""

    temperature: rlexp.Floats = rlexp.param(0.1, "Of the softmax", gt=0)
    takes_optimizer = True

    def setup(self):
        self.q = [self.approximator("first"), self.approximator("second")]
        self.optimizers = [self.make_optimizer(q.w) for q in self.q]
        self.coin = self.random("coin")

    def predict(self, observation):
        return (self.q[0](observation) + self.q[1](observation)) / 2

    def probabilities(self, observation):
        q = self.predict(observation)
        odds = np.exp((q - q.max(0)) / self.temperature)
        return odds / odds.sum(0)

    def learn(self, t):
        chosen = self.coin.draw()[0] < 0.5
        q_next = [q(t.next_observation) for q in self.q]
        for i, q in enumerate(self.q):
            next_value = np.take_along_axis(q_next[1 - i], q_next[i].argmax(0)[None], 0)[0]
            value, gradient = q.at(q.encode(t.observation), t.action)
            delta = t.reward + self.discounts(t) * next_value - value
            self.optimizers[i].apply(self.alpha_now() * (chosen == i), delta * gradient)
