"""One run of Stable-Baselines3's DQN on CartPole, writing no files.

usage: sb3_dqn.py 1 STEPS LAYERS BATCH UPDATE_EVERY BUFFER WARMUP TARGET_EVERY ALPHA

The settings are those of gymnax_dqn.py, apart from the built-in Huber loss and clipping.
"""

import sys

from stable_baselines3 import DQN


def main(runs, steps, layers, batch, every, capacity, warmup, target_every, alpha):
    assert runs == "1"
    model = DQN(
        "MlpPolicy",
        "CartPole-v1",
        learning_rate=float(alpha),
        buffer_size=int(capacity),
        learning_starts=int(warmup),
        batch_size=int(batch),
        train_freq=int(every),
        target_update_interval=int(target_every),
        exploration_fraction=0.5,
        exploration_final_eps=0.05,
        policy_kwargs={"net_arch": [int(units) for units in layers.split(",")]},
        device="cpu",
        seed=0,
    ).learn(int(steps))
    lengths = [episode["l"] for episode in model.ep_info_buffer]
    print(f"{sum(lengths) / len(lengths):.1f} steps an episode in the last {len(lengths)}")


if __name__ == "__main__":
    main(*sys.argv[1:])
