"""`rlexp run` and `rlexp sweep`."""

from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from time import monotonic

from rlexp.analysis.notes import notes, out_of_date
from rlexp.analysis.summary import By
from rlexp.cli import summaries
from rlexp.cli.terminal import advise, print_table, progress_display, say
from rlexp.engine.footprint import disk_bytes, run_bytes
from rlexp.experiment import tuning
from rlexp.experiment.planning import widest_batch
from rlexp.experiment.runner import SomeFailed, finished_runs, session
from rlexp.results.folder import Folder, default_folder
from rlexp.results.records import Record, naming_keys
from rlexp.results.stored import Stored
from rlexp.spec.entries import Spec
from rlexp.spec.load import load_spec
from rlexp.spec.overrides import parse_assignment

SHORTCUTS = {"alpha": "agent.alpha", **{key: key for key in ("runs", "episodes", "steps", "seed")}}
PROCESS_BYTES = 60e6  # of Python and its libraries


@dataclass
class Request:
    """The options of either command. A sweep is a request that has something to rank `by`."""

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
    alpha: str | None = None
    by: By | None = None
    extend: bool = False
    confirm: int | None = None

    def carry_out(self) -> None:
        spec = self._load()
        out = self.out.expanduser() if self.out else default_folder(spec.name)
        if self.dry_run:
            _show_plan(spec, out)
            return
        try:
            stored, closing = self._run(spec, out)
        except SomeFailed as failure:
            summaries.print_summary(failure.stored)
            raise
        except KeyboardInterrupt:
            advise(["Interrupted. Finished runs are kept; the same command carries on."])
            raise
        if self.by:
            summaries.print_ranking(stored, self.by, self.extend)
        else:
            summaries.print_summary(stored)
        if not self.quiet:
            advise([*notes(stored), *out_of_date(stored), closing])
        if self.plot:
            from rlexp.cli.figures import draw

            draw(stored)

    def _load(self) -> Spec:
        given = {name: text for name in SHORTCUTS if (text := getattr(self, name)) is not None}
        overrides = [(f"--{name}", SHORTCUTS[name], text) for name, text in given.items()]
        spec = load_spec(self.spec, [*map(parse_assignment, self.assignments or []), *overrides])
        return tuning.spread_step_sizes(spec) if self.by and self.alpha is None else spec

    def _run(self, spec: Spec, out: Path) -> tuple[Stored, str]:
        began = monotonic()
        with (
            nullcontext() if self.quiet else progress_display() as progress,
            session(out, self.workers, self.scheduler, progress) as running,
        ):
            if self.by:
                stored = tuning.sweep(running, spec, self.by, self.extend, self.confirm)
            else:
                stored = running.run(spec)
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
    left = [(entry.config, entry.runs - n) for entry, n in zip(spec.entries, done, strict=True)]
    runs, disk = sum(n for _, n in left), sum(n * disk_bytes(config) for config, n in left)
    memory = max(run_bytes(config) * min(widest_batch(config), runs) for config, _ in left)
    say()
    say(f"{len(records):,} configurations in {out}: {sum(done):,} runs done, {runs:,} to do.")
    say(f"Expected memory: up to {(memory + PROCESS_BYTES) / 1e6:,.0f} MB for each worker.")
    say(f"Expected disk: about {disk / 1e6:,.1f} MB more.")
