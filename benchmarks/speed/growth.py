"""How the cost grows with the work: ten times as much should take at most ten times the CPU."""

from benchmarks.timing import rlexp_run, table

CLIFF = {"env": "cliff_walking", "agent": {"name": "sarsa", "alpha": 0.5}, "runs": 100}
CAR = {"env": "mountain_car", "agent": {"name": "sarsa", "alpha": "0.5/8"}, "runs": 100}


def step_sizes(count):
    alphas = {"from": 0.05, "to": 0.5, "num": count, "scale": "log"}
    return {"agent": CLIFF["agent"] | {"alpha": alphas}, "runs": 30, "episodes": 100}


def _grow(title, series):
    def rows():
        for name, (spec_of, sizes) in series.items():
            before = None
            for size in sizes:
                cost = rlexp_run(spec_of(size))
                ratio = f"{cost.cpu_seconds / before:.1f}" if before else ""
                before = cost.cpu_seconds
                yield name, f"{size:,}", f"{before:.1f}", ratio, f"{cost.megabytes:.0f}"

    table(title, ["", "Size", "CPU seconds", "Times the last", "Peak MB"], rows())


def growth():
    steps = 10**4, 10**5, 10**6
    series = {
        "Steps, cliff": (lambda n: CLIFF | {"steps": n}, steps),
        "Steps, Mountain Car": (lambda n: CAR | {"steps": n}, steps),
        "Episodes, cliff": (lambda n: CLIFF | {"episodes": n}, (10**3, 10**4, 10**5)),
        "Episodes, Mountain Car": (lambda n: CAR | {"episodes": n}, (100, 1000)),
        "Runs, cliff": (lambda n: CLIFF | {"episodes": 100, "runs": n}, (300, 3000, 30_000)),
        "Runs, Mountain Car": (lambda n: CAR | {"episodes": 100, "runs": n}, (300, 3000)),
        "Configurations, cliff": (lambda n: CLIFF | step_sizes(n), (10, 100, 1000)),
    }
    _grow("Ten times the work; 100 runs unless they are what grows", series)


def longest():
    """About a quarter of an hour."""
    steps = 10**6, 10**7
    series = {
        "Steps, cliff": (lambda n: CLIFF | {"steps": n, "runs": 30}, steps),
        "Steps, Mountain Car": (lambda n: CAR | {"steps": n, "runs": 30}, steps),
    }
    _grow("Up to ten million steps, 30 runs", series)
