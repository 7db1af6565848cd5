"""What a command writes about its runs, before and after computing them."""

import json
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from rlexp.core.errors import warn
from rlexp.results.folder import CONFIG, INDEX, FileHeld, Folder, Unreadable, read_index
from rlexp.results.index import describe, rebuilt_index, stored_records
from rlexp.results.json_text import Encoded, json_bytes, json_text
from rlexp.results.manifest import Manifest
from rlexp.results.records import Record
from rlexp.results.run_files import RunInfo, installed_versions
from rlexp.results.stored import Stored
from rlexp.spec.entries import Entry, Spec


class Writer:
    """`run_infos` has the runs that are known to be whole, by configuration and number."""

    def __init__(self, folder: Folder) -> None:
        self.folder = folder
        self.run_infos: dict[str, dict[int, RunInfo]] = {}
        self.manifests: dict[str, Manifest] = {}
        self.described: dict[str, dict[str, Any]] = {}  # as each config.json has it
        self.encoded: dict[str, dict[str, Encoded]] = {}  # the same; encoding is slow
        try:
            self.earlier = read_index(folder.path)
        except Unreadable as error:
            self.earlier = rebuilt_index(folder.path, stored_records(folder.path))
            if (folder.path / INDEX).exists():
                warn(f"{error}, so it was moved to {folder.keep(folder.path / INDEX)}.")
        self.confirmations: dict[str, Any] = dict(self.earlier["confirmations"])

    def begin(self, entries: Iterable[Entry]) -> dict[str, list[int]]:
        """List the missing runs as begun, clear their places, and give their numbers."""
        begun: dict[str, list[int]] = {}
        kept: dict[Path, Path] = {}
        for entry in entries:
            record, name = Record.of(entry), entry.config.name
            if name not in self.manifests:
                self.manifests[name] = Manifest.read(self.folder.path, name, self.earlier)
            manifest, known = self.manifests[name], self.run_infos.setdefault(name, {})
            unread = [run for run in range(entry.runs) if run not in known]
            if not unread and self.described.get(name) == record.as_json():
                continue
            known |= manifest.reusable(record, unread)
            manifest.finish(known)
            missing = [run for run in unread if run not in known]
            begun[name] = self._clear(manifest, missing, kept)
            manifest.begun |= dict.fromkeys(begun[name], installed_versions())
            self.described[name] = record.as_json()
            self.encoded[name] = {k: Encoded(json_text(v)) for k, v in record.as_json().items()}
            self._write_config(name)
            for attachment in entry.config.attachments:
                if not (copy := self.folder.path / "inputs" / attachment.digest).exists():
                    self.folder.write(copy, attachment.content)
        if kept:
            path, others = next(iter(kept)), f", with {len(kept) - 1:,} more" * (len(kept) > 1)
            warn(
                f"{path} may not be what its run wrote, so it was moved to {kept[path]}{others}. "
                "Such runs are computed again."
            )
        return {name: runs for name, runs in begun.items() if runs}

    def finish(self, infos: Mapping[tuple[str, int], RunInfo]) -> None:
        for (name, run), info in infos.items():
            self.run_infos[name][run] = info
        for name in dict.fromkeys(name for name, _ in infos):
            self.manifests[name].finish(self.run_infos[name])
            self._write_config(name)

    def index(self, spec: Spec, confirmations: Sequence[tuple[str, Entry]]) -> bytes:
        """A repeat on fresh seeds stays listed, since a later command may have its winner again."""
        self.confirmations |= {name: Record.of(entry).as_json() for name, entry in confirmations}
        records = [self.encoded[entry.config.name] for entry in spec.entries]
        return json_bytes(describe(spec, records, self.confirmations))

    def stored(self, index: bytes) -> Stored:
        """The results, without reading again what is known to be whole."""
        described = json.loads(index)
        records = [Record(**stored) for stored in described["configurations"]]
        known = {
            record.config: {run: infos[run] for run in range(record.runs)}
            for record in records
            if (infos := self.run_infos[record.config]).keys() >= {*range(record.runs)}
        }
        return Stored(self.folder.path, described, records, known, unfiltered=records)

    def _clear(self, manifest: Manifest, runs: list[int], kept: dict[Path, Path]) -> list[int]:
        """Move aside other files that have the runs' names. A run waits if one cannot be moved."""
        if not (self.folder.path / manifest.config).is_dir():
            return runs
        cleared = []
        for run in runs:
            try:
                for path in manifest.foreign_files(run):
                    kept[path] = self.folder.keep(path)
            except FileHeld as error:
                warn(str(error))
            else:
                cleared.append(run)
        return cleared

    def _write_config(self, name: str) -> None:
        content = json_bytes(self.encoded[name] | {"made": self.manifests[name].as_json()})
        if not self.folder.holds(path := self.folder.path / name / CONFIG, content):
            self.folder.write(path, content)
