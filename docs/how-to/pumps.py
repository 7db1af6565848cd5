"""Writes pumps.csv, a made-up log of 40 pumps over up to 50 weeks. Money is in hundreds."""

from pathlib import Path

import numpy as np

rng, lines = np.random.default_rng(0), ["pump,week,vibration,load,work,profit,wrecked"]
for pump in range(1, 41):
    vibration, load = rng.uniform(1, 3), rng.uniform(0.2, 1)
    for week in range(1, 51):
        service = rng.random() < 0.1 + 0.02 * vibration
        wrecked = not service and rng.random() < (vibration * (0.5 + load) / 14) ** 4
        profit = -40 if wrecked else -8 if service else 10 * load - 0.5 * vibration
        work = "service" if service else "run"
        lines.append(f"{pump},{week},{vibration:.1f},{load:.2f},{work},{profit:.1f},{wrecked:d}")
        if wrecked:
            break
        vibration = rng.uniform(1, 2) if service else vibration + rng.uniform(0, 1.2)
        load = np.clip(load + rng.normal(0, 0.1), 0.2, 1)
Path(__file__).with_suffix(".csv").write_text("\n".join(lines) + "\n")
