"""Writes the parts of the manual that come from the code. Run it with `make reference`.

A page asks for one with `<!-- generated: NAME -->`, and ends it with `<!-- end -->`.
"""

import inspect
import re
from pathlib import Path

from rlexp.agents.actor import PolicyGradient
from rlexp.agents.batch.base import BatchAgent
from rlexp.agents.rules import (
    differential,
    gradient_td,
    gradient_traces,
    least_squares,
    minibatch,
    monte_carlo,
    n_step,
    one_step,
    traces,
)
from rlexp.agents.rules.base import Rule
from rlexp.core import limits
from rlexp.data.source import Data
from rlexp.registry.catalogue import catalogue
from rlexp.spec.options import HEADING, Options
from rlexp.spec.reference import COLUMNS, about, parameter_rows, sections

DOCS = Path(__file__).parent
SECTION = re.compile(r"(<!-- generated: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)


def table(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    return "".join(
        f"| {' | '.join(cell.replace('|', '&#124;') for cell in line)} |\n" for line in lines
    )


def keys(declared):
    return table(COLUMNS, [(f"`{key}`", *rest) for key, *rest in parameter_rows(declared)])


def with_equations(text):
    return "\n\n".join(
        f"```text\n{p}\n```" if "←" in p or p.startswith(("w =", "δ =")) else p
        for p in text.split("\n\n")
    )


def parts(kind):
    return "\n".join(
        f"### `{name}`\n\n{with_equations(about(part))}\n"
        + f"\n{keys(part.parameters())}" * bool(part.parameters())
        for name, part in catalogue()[kind].items()
    )


def family(kind=None):
    """Policy-gradient and batch agents have pages of their own; by default, all the others."""
    every, own_page = catalogue()["agent"].items(), (PolicyGradient, BatchAgent)
    return {
        name: agent
        for name, agent in every
        if (issubclass(agent, kind) if kind else not issubclass(agent, own_page))
    }


def agents():
    rows = [(f"`{name}`", " ".join(about(part).split())) for name, part in family().items()]
    return table(("agent", "what it is"), rows)


def described(agents):
    return "\n".join(f"### `{name}`\n\n{with_equations(about(a))}\n" for name, a in agents.items())


def agent_keys(agents):
    families = {
        title.split()[0].lower(): [name for name in members if name in agents]
        for title, members in sections(catalogue()).items()
        if title.endswith("agents")
    }
    everyone, takers = [*agents], {}
    for name, part in agents.items():
        for row in parameter_rows(part.parameters()):
            takers.setdefault(row, []).append(name)

    def who(names):
        others = [name for name in everyone if name not in names]
        if len(others) < min(4, len(names)):
            return "all" + f" but {', '.join(others)}" * bool(others)
        return next((f for f, members in families.items() if members == names), ", ".join(names))

    rows = [(f"`{key}`", *rest, who(names)) for (key, *rest), names in takers.items()]
    return table((*COLUMNS, "agents"), rows)


def rules():
    pages = []
    for module in (
        one_step,
        n_step,
        monte_carlo,
        traces,
        gradient_td,
        gradient_traces,
        differential,
        least_squares,
        minibatch,
    ):
        file = module.__name__.replace(".", "/") + ".py"
        shown = (Rule, differential.AverageReward)
        for name, rule in vars(module).items():
            if (
                inspect.isclass(rule)
                and issubclass(rule, shown)
                and rule.__module__ == module.__name__
            ):
                pages.append(f"**[{name}](../{file})**\n\n{with_equations(inspect.getdoc(rule))}\n")
    return "\n".join(pages)


def stated_limits():
    rows = [
        ("A spec's size", f"{limits.SPEC_BYTES:,} bytes"),
        ("Its nesting", f"{limits.SPEC_DEPTH} levels"),
        ("Its values, with aliases expanded", f"{limits.SPEC_VALUES:,}"),
        ("Configurations in one command", f"{limits.CONFIGURATIONS:,}"),
        ("Runs in one command", f"{limits.RUNS:,}"),
        ("A run's budget", f"{limits.BUDGET:,}"),
        ("Rows in a run's CSV", f"{limits.ROWS:,}"),
        ("A run's weights", f"{limits.WEIGHTS:,}"),
        ("A run's estimated memory", f"{limits.RUN_BYTES / 2**30:g} GB"),
        ("States of a finite task", f"{limits.STATES:,}"),
        ("Its transitions, or those of a run's `data`", f"{limits.TRANSITIONS:,}"),
        ("Its states times the non-zero features of one", f"{limits.TABLE_ENTRIES:,}"),
        ("A plugin or a data file, unpacked", f"{limits.FILE_BYTES // 2**20} MB"),
    ]
    return table(("what", "at most"), rows)


GENERATORS = {
    "options": lambda: keys(HEADING | Options.parameters()),
    "tasks": lambda: parts("env"),
    "features": lambda: parts("features"),
    "optimizers": lambda: parts("optimizer"),
    "agents": agents,
    "agent_keys": lambda: agent_keys(family()),
    "batch_agents": lambda: described(family(BatchAgent)),
    "batch_keys": lambda: agent_keys(family(BatchAgent)),
    "data_keys": lambda: keys(Data.parameters()),
    "policy_gradients": lambda: described(family(PolicyGradient)),
    "policy_gradient_keys": lambda: agent_keys(family(PolicyGradient)),
    "rules": rules,
    "limits": stated_limits,
}


def filled(text):
    return SECTION.sub(lambda found: found[1] + GENERATORS[found[2]]() + found[3], text)


if __name__ == "__main__":
    for page in DOCS.glob("*.md"):
        page.write_text(filled(page.read_text("utf-8")), "utf-8")
