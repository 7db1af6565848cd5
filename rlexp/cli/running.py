"""`rlexp run`."""

from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from time import monotonic

from rlexp.analysis.notes import notes, out_of_date
from rlexp.cli import summaries
from rlexp.cli.terminal import advise, print_table, progress_display, say
from rlexp.engine.footprint import run_bytes
from rlexp.experiment.planning import widest_batch
from rlexp.experiment.runner import Session, SomeFailed, finished_runs, session
from rlexp.results.disk_usage import disk_bytes
from rlexp.results.folder import Folder, default_folder
from rlexp.results.records import Record, naming_keys
from rlexp.results.stored import Stored
from rlexp.spec.entries import Spec
from rlexp.spec.load import load_spec
from rlexp.spec.overrides import Override, parse_assignment

SHORTCUTS = ("runs", "episodes", "steps", "seed")
PROCESS_BYTES = 60e6  # of Python and its libraries


@dataclass
class Request:
    """The options of `run`, and the steps that `sweep` and `tune` share with it."""

    spec: str
    out: Path | None
    assignments: list[str] | None
    runs: str | None
    episodes: str | None
    steps: str | None
    seed: str | None
    workers: int | None
    scheduler: str | None
    plot: bool
    dry_run: bool
    quiet: bool

    def carry_out(self) -> None:
        spec = self.load()
        out = self.out.expanduser() if self.out else default_folder(spec.name)
        if self.dry_run:
            self.show_plan(spec, out)
            return
        try:
            stored, closing = self._run(spec, out)
        except SomeFailed as failure:
            summaries.print_summary(failure.stored)
            raise
        except KeyboardInterrupt:
            advise(["Interrupted. Finished runs are kept; the same command carries on."])
            raise
        self.show(stored)
        if not self.quiet:
            advise([*notes(stored), *out_of_date(stored), closing])
        if self.plot:
            from rlexp.cli.figures import draw

            draw(stored)

    def overrides(self) -> list[Override]:
        given = {name: text for name in SHORTCUTS if (text := getattr(self, name)) is not None}
        shortcuts = [(f"--{name}", name, text) for name, text in given.items()]
        return [*map(parse_assignment, self.assignments or []), *shortcuts]

    def load(self) -> Spec:
        return load_spec(self.spec, self.overrides())

    def show_plan(self, spec: Spec, out: Path) -> None:
        _show_plan(spec, out)

    def execute(self, running: Session, spec: Spec) -> Stored:
        return running.run(spec)

    def show(self, stored: Stored) -> None:
        summaries.print_summary(stored)

    def _run(self, spec: Spec, out: Path) -> tuple[Stored, str]:
        began = monotonic()
        with (
            nullcontext() if self.quiet else progress_display() as progress,
            session(out, self.workers, self.scheduler, progress) as running,
        ):
            stored = self.execute(running, spec)
        reused = sum(map(len, running.run_infos.values())) - running.computed
        runs = "1 run" if running.computed == 1 else f"{running.computed:,} runs"
        done = f"{runs} in {monotonic() - began:.1f} s"
        if reused:
            done += f", {reused:,} reused"
        return stored, f"{done}. Results are in {out}"


def _show_plan(spec: Spec, out: Path) -> None:
    Folder(out).check_is_ours()
    records = [Record.of(entry) for entry in spec.entries]
    keys, done = naming_keys(records), [len(finished_runs(out, entry)) for entry in spec.entries]
    print_table(
        ["config", *keys, "runs", "done"],
        [[r.config, *map(r.shown, keys), r.runs, n] for r, n in zip(records, done, strict=True)],
    )
    left = [(entry, entry.runs - n) for entry, n in zip(spec.entries, done, strict=True)]
    runs, disk = sum(n for _, n in left), sum(disk_bytes(entry, n) for entry, n in left)
    configs = (entry.config for entry in spec.entries)
    memory = max(run_bytes(config) * min(widest_batch(config), runs) for config in configs)
    say()
    say(f"{len(records):,} configurations in {out}: {sum(done):,} runs done, {runs:,} to do.")
    say(f"Expected memory: up to {(memory + PROCESS_BYTES) / 1e6:,.0f} MB for each worker.")
    say(f"Expected disk: about {disk / 1e6:,.1f} MB more.")
