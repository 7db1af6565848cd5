"""A log as arrays: an .npz file, or a Minari data set, which is turned into one."""

import io
import zipfile
from pathlib import Path
from typing import Any

import numpy as np

from rlexp.core import limits
from rlexp.core.arrays import Array
from rlexp.core.errors import InputError, describe
from rlexp.data.table import Roles, Table, find_roles

MINARI_ARRAYS = "actions", "rewards", "terminations", "truncations"


def read_npz(content: bytes, given: Roles) -> tuple[Table, Roles]:
    """Columns `name_0`, `name_1`, ... stand for an array with several numbers in each row."""
    try:
        packed = zipfile.ZipFile(io.BytesIO(content))
        if sum(member.file_size for member in packed.infolist()) > limits.FILE_BYTES:
            raise InputError(f"it unpacks to more than the limit of {limits.FILE_BYTES:,} bytes")
        if not all(name.endswith(".npy") for name in packed.namelist()):
            raise InputError("it is an archive or a workbook; save the log as a CSV or an .npz")
        arrays = dict(np.load(io.BytesIO(content)))
    except InputError:
        raise
    except Exception as error:  # zipfile, zlib and NumPy each raise their own on a damaged file
        raise InputError(f"it cannot be read as plain arrays ({describe(error)})") from None
    columns: dict[str, Array] = {}
    for name, array in arrays.items():
        if array.ndim and array.size:
            flat = array.reshape(len(array), -1).T
            columns |= {name + f"_{i}" * (len(flat) > 1): own for i, own in enumerate(flat)}
    roles = find_roles(list(columns), given)
    lengths = {name: len(columns[name]) for own in roles.values() for name in own}
    if len({*lengths.values()}) > 1:
        found = ", ".join(f"{name} {length:,}" for name, length in lengths.items())
        raise InputError(f"its arrays need one row for each transition, but have: {found}")
    if max(lengths.values()) > limits.TRANSITIONS:
        raise InputError(f"it has more rows than the limit of {limits.TRANSITIONS:,}")
    return Table(columns, "index {}".format), roles


def minari_folder(path: Path) -> Path | None:
    """The `data` folder of the data set that this path is, or lies in."""
    folders = (path / "data", path) if path.is_dir() else [path.parent] * (path.suffix == ".hdf5")
    return next((folder for folder in folders if (folder / "metadata.json").is_file()), None)


def minari_as_npz(folder: Path) -> bytes:
    """The same transitions give the same bytes, so workers and stored results need no Minari."""
    try:
        from minari import MinariDataset

        episodes = MinariDataset(folder)
        if episodes.total_steps > limits.TRANSITIONS:
            raise InputError(f"it has more steps than the limit of {limits.TRANSITIONS:,}")
        arrays: dict[str, list[Array]] = {}
        size = 0
        for episode in episodes.iterate_episodes():
            seen, steps = _flat(episode.observations), len(episode.rewards)
            own = {name: _flat(getattr(episode, name)) for name in MINARI_ARRAYS}
            own |= {"observations": seen[:-1], "next_observations": seen[1:]}
            own |= {"episode": np.full(steps, episode.id)}
            for name, array in own.items():
                arrays.setdefault(name, []).append(array)
            if (size := size + sum(array.nbytes for array in own.values())) > limits.FILE_BYTES:
                raise InputError(f"it is larger than the limit of {limits.FILE_BYTES:,} bytes")
    except ImportError as error:
        raise InputError(f"Minari needs `pip install 'rlexp[minari]'` ({error})") from None
    except Exception as error:  # Minari, HDF5 and Arrow each raise their own
        raise InputError(f"{folder}: {describe(error)}") from None
    packed = io.BytesIO()
    np.savez(packed, **dict[str, Any]({n: np.concatenate(own) for n, own in arrays.items()}))
    return packed.getvalue()


def _flat(values: Any) -> Array:
    """One row for each step, with the parts of a Tuple or a Dict side by side."""
    if isinstance(values, dict):
        values = tuple(values[name] for name in sorted(values))
    if isinstance(values, tuple):
        return np.hstack([*map(_flat, values)])
    return np.reshape(values, (len(values), -1))
