"""On a small task: which action the runs came to prefer, in each state where it matters."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from rlexp.core.arrays import Floats, Ints
from rlexp.core.errors import InputError
from rlexp.envs.mdp import MDP
from rlexp.exact.chains import Lookahead
from rlexp.plots.options import Options
from rlexp.plots.style import GREY, Sheet, panel_grid
from rlexp.plots.text import literal
from rlexp.plots.values.learned import Gallery, Learned
from rlexp.plots.values.panels import TIED, best_actions, distinct_colours, preferred, shared_legend
from rlexp.solutions.optima import optimal_action_values

MOST_STATES, MOST_CHOICES = 100, 12


def _choices(mdp: MDP) -> Ints:
    """The states whose actions differ in reward or in where they lead."""
    ahead = Lookahead(mdp)
    outcomes = np.array([ahead.rewards, *map(ahead.expected, np.eye(mdp.states))])
    return np.flatnonzero((np.ptp(outcomes, axis=1) > 1e-12).any(0))


def _fits(learned: Learned) -> bool:
    mdp = learned.env.mdp if learned.acts_on_values else None
    if not mdp or learned.env.space.dimensions > 1 or mdp.states > MOST_STATES:
        return False
    return 0 < len(_choices(mdp)) <= MOST_CHOICES


def _shares(learned: Learned) -> Floats:
    """The share of runs [A + 2, S] that prefer each action, have a tie, or diverged."""
    states = np.arange(learned.env.space.states)
    counts = np.zeros((len(learned.env.actions) + 2, len(states)))
    for run in learned.runs:
        agent = learned.final(run)
        choice = -1 if agent is None else preferred(agent.predict(states[None]))
        counts[choice, states] += 1
    return counts / len(learned.runs)


def _optimal_names(learned: Learned, mdp: MDP) -> list[str]:
    """The optimal action of each state, under this configuration's own criterion."""
    try:
        best = best_actions(optimal_action_values(mdp, learned.config.agent.get("gamma")))
    except InputError:  # they are not defined
        return ["-"] * mdp.states
    names = np.array(learned.env.actions)
    return ["any" if column.all() else " or ".join(names[column > 0]) for column in best.T]


def _draw(shown: list[Learned], options: Options) -> Sheet:
    tasks = [(learned, mdp) for learned in shown if (mdp := learned.env.mdp)]
    states = sorted({int(state) for _, mdp in tasks for state in _choices(mdp)})[:MOST_CHOICES]
    size = (7.0 if len(states) == 1 else 3.8, 0.36 * len(shown) + (1.7 if len(states) < 4 else 1))
    figure, axes = panel_grid(len(states), size, sharey=True)
    for row, (learned, mdp) in enumerate(tasks):
        shares, optimal = _shares(learned), _optimal_names(learned, mdp)
        for panel, state in zip(axes, states, strict=True):
            if state < mdp.states:
                _bar(panel, row, learned, shares[:, state])
                note = literal(f"optimal: {optimal[state]}", 24)
                panel.text(1.02, row, note, va="center", size="small", color=GREY)
    for panel, state in zip(axes, states, strict=True):
        panel.set(title=f"state {state}", xlim=(0, 1), xlabel="share of runs")
        panel.xaxis.set_major_formatter(PercentFormatter(1))
    axes[0].set_yticks(range(len(shown)), [literal(learned.title, 40) for learned in shown])
    axes[0].invert_yaxis()
    shared_legend(figure, axes)
    return figure


def _bar(axes: Axes, row: int, learned: Learned, shares: Floats) -> None:
    names = [*(f"action {name}" for name in learned.env.actions), "tied", "diverged"]
    colours = [*distinct_colours(len(names) - 2), TIED, GREY]
    for name, colour, share, end in zip(names, colours, shares, shares.cumsum(), strict=True):
        if share:
            axes.barh(row, share, 0.7, end - share, color=colour, label=literal(name))


preferences = Gallery(
    "policy",
    "Greedy actions",
    "the greedy action of each run at its end, in the states where the action matters. The "
    "optimal one is for that configuration's own gamma, or for average reward if it has none.",
    _fits,
    _draw,
    most=12,
)
