"""Runs every bundled spec and draws docs/gallery.md, with the published values beside rlexp's."""

import io
import re
import sys
import textwrap
from collections.abc import Iterator
from pathlib import Path

from PIL import Image

import rlexp
from benchmarks.verify import checks_of
from rlexp.spec.bundled import bundled_specs

ROOT = Path(__file__).parents[1]
RESULTS, PICTURES = ROOT / "results" / "verify", ROOT / "docs" / "gallery"
PAGE = ROOT / "docs" / "gallery.md"
ENTRY = re.compile(r"^(### (\w+)$.*?)(?=^##|\Z)", re.MULTILINE | re.DOTALL)
DOTS_PER_INCH = 100
HEAD = """\
# Gallery

Every bundled spec, with its most telling figures and any published values beside rlexp's.
`rlexp list NAME` prints a spec and `rlexp init NAME` copies it. `make gallery` writes this page,
and `make verify` checks its values, with more runs than the spec has where noise needs it.
"""
# Each spec's kinds of figure, by section.
SECTIONS = {
    "Control on Mountain Car": {
        "mc_sarsa": "curves surface",
        "mc_cost_to_go": "snapshots",
        "mc_agents": "curves distribution",
        "mc_tiles": "curves",
        "mc_features": "curves",
        "mc_network": "distribution",
        "mc_n_step": "curves",
        "mc_n_step_sweep": "sensitivity",
        "mc_lambda": "sensitivity",
        "mc_traces": "sensitivity",
        "mc_exploration": "visits",
        "mc_optimism": "visits",
    },
    "Prediction": {
        "walk_tabular": "curves",
        "walk_oracle": "curves",
        "cliff_oracle": "curves",
        "walk_aggregation": "values",
        "walk_aggregation_n_step": "sensitivity",
        "walk_bases": "curves",
        "walk_wavelets": "values",
        "walk_tilings": "curves",
        "walk_n_step": "sensitivity",
        "walk_lambda": "sensitivity",
        "walk_true_online": "sensitivity",
        "boyan_batch": "curves",
        "geometry": "geometry",
        "mc_prediction": "curves",
    },
    "Stability": {
        "baird_td": "weights",
        "baird_tdc": "weights curves",
        "baird_emphatic": "weights",
        "baird_gradient_td": "curves",
        "baird_policies": "curves",
        "baird_episodic": "curves",
        "deadly_triad": "curves",
        "expanding_fit": "curves",
        "q_divergence": "curves",
        "sarsa_chatter": "curves",
        "convergence_table": "curves",
    },
    "Off-policy prediction": {
        "collision": "sensitivity",
        "walk_adagrad": "sensitivity",
    },
    "Batch learning": {
        "car_trees": "curves",
        "car_averagers": "curves",
        "chain_lspi": "curves",
        "sbeed_divergence": "curves",
        "sbeed_network": "curves",
    },
    "Average reward": {
        "two_loops": "curves",
        "two_loops_values": "values",
        "access_control": "curves policy",
        "access_control_agents": "average_reward",
        "average_estimates": "curves",
        "average_first_estimate": "average_reward curves",
    },
    "Networks and replay": {
        "dqn_cart_pole": "curves",
        "dqn_mountain_car": "surface",
        "dqn_ablation": "curves",
        "dqn_cleanrl": "tasks",
        "qrc": "curves",
        "walk_network": "curves",
        "lunar_lander": "curves",
    },
    "Policy gradients": {
        "corridor_reinforce": "curves",
        "corridor_baseline": "curves",
        "pendulum": "curves policy",
        "mc_actor_critic": "curves",
        "mc_gaussian": "curves policy",
        "gaussian_pendulum": "curves",
        "cart_pole_actor_critic": "curves",
    },
    "Other tasks": {
        "cliff": "curves policy",
        "cliff_softmax": "curves",
        "random_actions": "weights",
        "cart_pole": "curves",
        "acrobot": "curves",
        "puddle_world": "surface",
        "frozen_lake": "curves policy",
        "taxi": "curves",
        "blackjack": "curves",
        "across_tasks": "tasks aggregate",
    },
}
# Episodes in the moving average, where the noise of single ones would hide the curves.
SMOOTH = {
    "corridor_reinforce": 10,
    "corridor_baseline": 10,
    "cliff": 10,
    "cliff_softmax": 10,
    "convergence_table": 50,
    "frozen_lake": 50,
    "blackjack": 500,
    "lunar_lander": 20,
}


def picture(results: rlexp.Results, name: str, kind: str) -> str:
    drawn, path = io.BytesIO(), PICTURES / f"{name}-{kind}.png"
    results.plot(kind, smooth=SMOOTH.get(name, 1)).savefig(drawn, format="png", dpi=DOTS_PER_INCH)
    small = Image.open(drawn).convert("RGB").quantize(method=Image.Quantize.FASTOCTREE)
    small.save(path, optimize=True)
    return f"![{kind} of {name}](gallery/{path.name})"


def published(name: str) -> Iterator[str]:
    """One table for each source."""
    tables: dict[str, list[str]] = {}
    for check in checks_of(name):
        lines = tables.setdefault(check.source, [])
        lines += [f"| {row.what} | {row.published} | {row.found} |" for row in check.rows(RESULTS)]
    for source, lines in tables.items():
        yield "\n".join([f"| Source: {source} | Expected | rlexp |", "|---|---|---|", *lines])


def entry(name: str, kinds: str) -> str:
    print(name, flush=True)
    results = rlexp.run(name, out=RESULTS / name)
    question, rest = re.split(r"(?<=[?.]) (?!\d)", results.stored.description, maxsplit=1)
    text = textwrap.fill(f"**{question}** {rest}", 100, break_on_hyphens=False)
    pictures = [picture(results, name, kind) for kind in kinds.split()]
    plot = f"\nrlexp plot results/{name} --smooth {SMOOTH[name]}" if name in SMOOTH else " --plot"
    command = f"```sh\nrlexp run {name}{plot}\n```"
    return "\n\n".join([f"### {name}", text, command, *pictures, *published(name)])


def write_page(entries: dict[str, str]) -> None:
    index = [
        f"- **{title}:** " + ", ".join(f"[{name}](#{name})" for name in specs)
        for title, specs in SECTIONS.items()
    ]
    parts = [HEAD + "\n" + "\n".join(index)]
    for title, specs in SECTIONS.items():
        parts += [f"## {title}", *(entries[name] for name in specs if name in entries)]
    PAGE.write_text("\n\n".join(parts) + "\n", "utf-8")


def main(names: list[str]) -> None:
    """Draws the named specs again, or all of them."""
    kinds = {name: shown for specs in SECTIONS.values() for name, shown in specs.items()}
    if missing := {*bundled_specs(), *names} - kinds.keys():
        raise SystemExit(f"give these a place in SECTIONS: {', '.join(sorted(missing))}")
    entries = {name: text.strip() for text, name in ENTRY.findall(PAGE.read_text("utf-8"))}
    for name in names or kinds:
        entries[name] = entry(name, kinds[name])
        write_page(entries)
    for unused in PICTURES.glob("*.png"):
        if unused.name not in PAGE.read_text("utf-8"):
            unused.unlink()


if __name__ == "__main__":
    main(sys.argv[1:])
