"""Nothing stale is reused, whatever the user's code imports or reads, and wherever it lies."""

import importlib
import shutil
import sys

import pytest

import rlexp
from rlexp.experiment.runner import Session
from rlexp.spec.load import load_spec

SHOP = """
import functools, pathlib, gymnasium, numpy as np
{top}

class Shop(gymnasium.Env):
    observation_space = action_space = gymnasium.spaces.Discrete(1)

    def __init__(self, path=None):
        self.steps, self.path, self.price = 0, path, {built}

    def reset(self, seed=None, options=None):
        return 0, {{}}

    def step(self, action):
        self.steps += 1
        return 0, {paid}, True, False, {{}}

gymnasium.register("Shop-v0", Shop)
"""
AGENT = """
import numpy as np, rlexp

@rlexp.register("reader")
class Reader(rlexp.Control):
    def setup(self):
        self.price = float(np.loadtxt("price.csv"))

    def update(self, step):
        value, gradient = self.values.at(step.x, step.action)
        gradient.add_to(self.values.w, step.alpha * (self.price - value))
"""
READ = "float(pathlib.Path('price.csv').read_text())"
BY_PATH = """import importlib.util as util
spec = util.spec_from_file_location("today", "prices/today.py")
spec.loader.exec_module(today := util.module_from_spec(spec))"""
WAYS = {
    "named": {"built": "float(pathlib.Path(path).read_text())"},
    "at import": {"top": f"PRICE = {READ}", "built": "PRICE"},
    "beside the module": {"built": "np.loadtxt(pathlib.Path(__file__).with_name('price.csv'))"},
    "remembered": {"top": f"price = functools.cache(lambda: {READ})", "built": "price()"},
    "by a helper": {"top": "import reader", "built": "reader.PRICE"},
    "a helper": {"top": "from prices.today import PRICE", "built": "PRICE"},
    "a module by its path": {"top": BY_PATH, "built": "today.PRICE"},
    "a helper in a step": {"paid": "__import__('prices.today').today.PRICE"},
}


class Project:
    def __init__(self, folder):
        self.folder, self.spec = folder, folder / "spec.yaml"
        (folder / "prices").mkdir(parents=True)
        self.write("reader.py", f"import pathlib\nPRICE = {READ}")
        self.set_price(1)

    def write(self, name, text):
        (self.folder / name).write_text(text)

    def set_price(self, price):
        self.write("price.csv", str(price))
        self.write("prices/today.py", f"PRICE = {price}" + " " * price)  # bytecode goes by its size

    def define(self, top="", built=0, paid="float(self.price)", kwargs="{}", episodes=2):
        self.write("shop.py", SHOP.format(top=top, built=built, paid=paid))
        kwargs = "{path: price.csv}" if "(path)" in str(built) and kwargs == "{}" else kwargs
        self.write(
            "spec.yaml",
            f"env: {{name: 'shop:Shop-v0', kwargs: {kwargs}}}\n"
            f"agent: {{name: sarsa, alpha: 0.5}}\nruns: 2\nepisodes: {episodes}",
        )

    def run(self, **options):
        return rlexp.run(self.spec, out=self.folder / "out", **{"workers": 1} | options)

    def earned(self, **options):
        return self.run(**options).curves["return"].iloc[-1]

    def names(self):
        return [entry.config.name for entry in load_spec(self.spec).entries]

    def stamps(self):
        return {path: path.stat().st_mtime_ns for path in self.folder.glob("out/*/run_*")}


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # which is not the spec's folder
    return Project(tmp_path / "project")


@pytest.mark.parametrize("way", WAYS)
def test_a_change_to_what_a_task_reads_is_a_new_configuration(project, tmp_path, way):
    project.define(**WAYS[way])
    assert project.earned() == 1
    first, stamps = project.names(), project.stamps()
    project.set_price(7)
    assert project.earned() == 7
    assert rlexp.compare(rlexp.load(project.folder / "out", all=True)).empty
    project.set_price(1)
    assert project.earned() == 1 and project.stamps().items() > stamps.items()
    shutil.move(project.folder, tmp_path / "moved")
    assert [e.config.name for e in load_spec(tmp_path / "moved/spec.yaml").entries] == first


@pytest.mark.parametrize("workers", [1, 2])
@pytest.mark.parametrize("read", [READ, "__import__('prices.today').today.PRICE"])
def test_a_file_that_is_first_read_late_in_a_run(project, workers, read, monkeypatch):
    late = "price() if pathlib.Path('go').exists() else 0.0"
    project.define(f"price = functools.cache(lambda: {read})", paid=late)

    def earned():
        with monkeypatch.context() as patch:  # the file stays unread until the runs begin
            run = Session.run
            patch.setattr(Session, "run", lambda *a: project.write("go", "") or run(*a))
            paid = project.earned(workers=workers)
        (project.folder / "go").unlink()
        return paid

    assert earned() == 1
    stamps = project.stamps()
    assert earned() == 1 and project.stamps() == stamps
    project.set_price(7)
    with pytest.warns(UserWarning, match="has changed, so the runs that read it were moved"):
        assert earned() == 7
    assert len([*project.folder.glob("out/outdated/1/*/run_*.csv")]) == 2


def test_a_file_that_a_plugin_agent_reads(project):
    project.write("agent.py", AGENT)
    project.write(
        "spec.yaml",
        "{plugins: [agent.py], env: cliff_walking, agent: {name: reader, alpha: 1}, steps: 3,"
        " max_episode_steps: 3, runs: 1}",
    )
    old = project.run()
    assert old.values([36]).max() == 1
    project.set_price(7)
    assert project.run().weights().max() == 7
    with pytest.raises(rlexp.InputError, match=r"price\.csv has moved or changed"):
        old.values([36])


def test_each_configuration_depends_on_its_own_files_alone(project):
    project.write("other.csv", "2")
    project.define(**WAYS["named"])
    alone = project.names()
    project.define(**WAYS["named"], kwargs="[{path: other.csv}, {path: price.csv}]")
    both = project.names()
    project.write("other.csv", "3")
    assert both[1:] == alone == project.names()[1:] and project.names()[0] != both[0]


def test_a_new_file_in_a_folder_that_the_task_lists(project):
    project.define(built="len([*pathlib.Path('prices').glob('*')])")
    assert project.earned() == 1
    project.write("prices/tomorrow.csv", "2")
    assert project.earned() == 2


def test_what_a_task_writes_or_never_opens_is_no_input(project):
    project.define(top="open('log', 'a').write('made'); open('log').read()")
    names = project.names()
    project.set_price(7)
    assert project.names() == names


def test_a_file_that_changes_during_the_command_fails_it(project, monkeypatch):
    project.define(built=READ)
    run = Session.run
    monkeypatch.setattr(Session, "run", lambda *a: project.set_price(70) or run(*a))
    with pytest.raises(rlexp.RunError, match=r"price\.csv has changed since the spec was read"):
        project.run()
    assert not project.stamps()


def test_a_path_from_the_working_folder_is_found_too(project, tmp_path):
    project.define(**WAYS["named"], kwargs="{path: project/price.csv}")
    assert project.earned() == 1


def test_a_helper_that_the_notebook_has_imported_is_read_again_and_left_in_place(
    project, monkeypatch
):
    project.define(**WAYS["a helper"])
    monkeypatch.syspath_prepend(project.folder)
    old = importlib.import_module("prices.today")
    try:
        project.set_price(7)
        assert project.earned() == 7 and sys.modules["prices.today"] is old
    finally:
        del sys.modules["prices.today"], sys.modules["prices"]


def test_stored_results_import_helpers_only_from_where_they_were(project):
    project.define(**WAYS["a helper"])
    results = project.run()
    assert results.values([0]).item() == 0.75
    project.set_price(7)
    with pytest.raises(rlexp.InputError, match=r"today\.py has moved or changed"):
        results.values([0])


def test_a_wrapper_beside_the_spec(project):
    project.define(built=1)
    project.write(
        "spec.yaml", project.spec.read_text().replace("kwargs: {}", "wrappers: ['tax:Tax']")
    )
    for rate in (2, 3):
        project.write(
            "tax.py",
            f"import gymnasium\nclass Tax(gymnasium.RewardWrapper):\n"
            f"    reward = lambda _, r: {rate} * r",
        )
        assert project.earned() == rate


def test_an_installed_task_is_known_by_its_whole_package_and_is_not_sent(
    project, tmp_path, monkeypatch
):
    project.define("from .today import PRICE", "PRICE")
    project.write("spec.yaml", project.spec.read_text().replace("shop:", "mall:"))
    names = set()
    for price in (1, 7):  # as after `pip install --target`, and then a new Python
        target = tmp_path / f"target{price}"
        files = {"mall/__init__.py": (project.folder / "shop.py").read_text()}
        files |= {"mall/today.py": f"PRICE = {price}", "mall-1.dist-info/RECORD": "mall/today.py,,"}
        for name, text in files.items():
            (target / name).parent.mkdir(parents=True, exist_ok=True)
            (target / name).write_text(text)
        monkeypatch.syspath_prepend(target)
        (entry,) = load_spec(project.spec).entries
        del sys.modules["mall"], sys.modules["mall.today"]
        assert not entry.config.plugins.digests
        names.add(entry.config.name)
    assert len(names) == 2


def test_a_library_that_was_installed_into_a_folder_on_the_path(tmp_path, monkeypatch):
    record = tmp_path / "target" / "some-1.0.dist-info" / "RECORD"
    record.parent.mkdir(parents=True)
    record.write_text("some/__init__.py,,\n")
    monkeypatch.syspath_prepend(tmp_path / "target")
    (tmp_path / "reward.txt").write_text("7")
    (tmp_path / "one.py").write_text(
        "import rlexp\n@rlexp.register('one')\nclass One(rlexp.FiniteTask):\n    def setup(self):\n"
        "        with open('reward.txt') as f: self.define([(0, 0, -1, 1, int(f.read()))], [1])\n"
    )
    (tmp_path / "spec.yaml").write_text("{plugins: [one.py], env: one}")
    assert rlexp.solve(tmp_path / "spec.yaml")[0]["values"] == [7]
