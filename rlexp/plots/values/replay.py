"""An animation of the car driving greedily beside its cost-to-go, as learning goes on."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from rlexp.agents.base import Agent
from rlexp.core.arrays import Floats
from rlexp.core.errors import InputError
from rlexp.envs.mountain_car import GOAL, WALL, MountainCar
from rlexp.exact.rollouts import play
from rlexp.plots.options import Options, Plot
from rlexp.plots.style import COLOURS, GREY, Sheet, new_figure
from rlexp.plots.values.learned import Gallery, Learned
from rlexp.plots.values.panels import best_actions
from rlexp.plots.values.slices import Slice
from rlexp.results.stored import Stored

MOST_STAGES = 5
MOST_STEPS = 300  # of a drive
MOST_FRAMES = 90  # of driving, in all
PAUSE = 6  # frames at the end of each drive
START = np.array([[-0.5], [0.0]])
PLANE = (0, 1)


def _stages(learned: Learned) -> list[tuple[str, Agent]]:
    stages = learned.stages(MOST_STAGES)
    if not (kept := [(name, agent) for name, agent, _ in stages if agent is not None]):
        raise InputError(f"run {learned.run} diverged, and left no snapshot to replay")
    return kept


def _drive(learned: Learned, agent: Agent) -> tuple[Floats, bool]:
    """The states [2, steps] of a greedy episode, and whether it reached the goal."""
    steps = list(play(learned.env, lambda s: best_actions(agent.predict(s)), START, MOST_STEPS))
    return np.hstack([state for _, state, _, _ in steps]), not len(steps[-1][3])


def _draw(shown: list[Learned], options: Options) -> Sheet:
    (learned,) = shown
    diverged = " (it diverged later)" * learned.diverged(learned.run)
    title = f"{learned.title}, run {learned.run}{diverged}"
    figure, (hill, chart) = new_figure(1, 2, panel=(3.6, 2.9), title=title)
    road = np.linspace(float(WALL), float(GOAL), 100)
    hill.plot([], [], "o", ms=11, color=COLOURS[1], zorder=3, clip_on=False)
    hill.plot(road, MountainCar.height(road), color=GREY)
    hill.plot(road[-1], MountainCar.height(road)[-1], "*", ms=13, color=COLOURS[2])
    hill.set(xlabel="position", xticks=[-1, -0.5, 0, 0.5], yticks=[], ylim=(-1.15, 1.2))
    hill.spines["left"].set_visible(False)

    plane = Slice(learned, PLANE)
    image = plane.heat_map(chart, plane.height(plane.values(_stages(learned)[-1][1])))
    figure.colorbar(image, label=plane.quantity)
    chart.plot([], [], color="white", marker="o", mfc=COLOURS[1], ms=6, markevery=[-1])
    next(_frames(learned, figure))
    return figure


def _frames(learned: Learned, figure: Sheet) -> Iterator[None]:
    hill, chart = figure.axes[:2]
    plane, image = Slice(learned, PLANE), chart.images[0]
    stages = [(name, w, *_drive(learned, w)) for name, w in _stages(learned)]
    heights = [plane.height(plane.values(agent)) for _, agent, _, _ in stages]
    image.set_clim(np.min(heights), np.max(heights))
    stride = max(2, -(-sum(states.shape[1] for _, _, states, _ in stages) // MOST_FRAMES))
    for (name, _, states, arrived), z in zip(stages, heights, strict=True):
        image.set_data(z)
        chart.set_title(f"after {name}")
        last = states.shape[1]
        ending = f"at the goal in {last} steps" if arrived else f"no goal within {last} steps"
        for step in [*range(1, last, stride), *[last] * PAUSE]:
            position = states[0, step - 1 : step]
            hill.lines[0].set_data(position, MountainCar.height(position) + 0.09)
            chart.lines[0].set_data(*states[:, :step])
            hill.set_title(ending if step == last else f"greedy driving: step {step}")
            yield


_gallery = Gallery(
    "replay",
    "Replay",
    "run {run} drives greedily from the same start, with the weights of each snapshot.",
    lambda learned: isinstance(learned.env, MountainCar) and learned.acts_on_values,
    _draw,
    most=1,
)


def replay(stored: Stored, options: Options) -> Iterator[Plot]:
    for name, caption, shown in _gallery.selections(stored, options):
        yield Plot(name, caption, partial(_draw, shown, options), partial(_frames, shown[0]))
