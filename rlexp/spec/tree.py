"""A spec as a tree that remembers where each value was written.

YAML's scalars stay text until their key's declared type says what they are. YAML's own guesses
would make `1e-3` a string, `010` eight and `1:30` ninety.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from os import PathLike, fspath
from typing import TYPE_CHECKING, Any

import yaml

from rlexp.core import limits
from rlexp.core.errors import InputError

if TYPE_CHECKING:
    from rlexp.spec.ranges import Range

CULPRITS = {  # what is often behind a syntax error, and hard to see
    b"```": "remove the ``` lines, which belong to Markdown",
    "\N{NO-BREAK SPACE}".encode(): "a no-break space is here or just above; type a plain one",
    b"\t": "there is a tab here or just above; indent with spaces",
    b"": "check the brackets and the indentation, and quote any text that has `: ` in it",
}


@dataclass(frozen=True, eq=False, slots=True)
class Node:
    value: Any  # a dict or list of nodes, or a scalar
    where: str
    bare: bool = False  # text written without quotes
    size: int = 1  # the values in it, with aliases expanded
    depth: int = 0
    shown: str | None = None  # a shorter spelling, for legends
    joined: bool = False  # to the item before, by a comma with no space
    search: "Range | None" = None  # a range without `num`, for which this value stands in

    @property
    def text(self) -> str:
        return self.shown or str(self.value).strip()

    def children(self) -> list["Node"]:
        """The items of a list; anything else stands for a list of itself."""
        return self.value if isinstance(self.value, list) else [self]


Keys = dict[str, Node]


class Fault(Exception):
    """A value that cannot be used. Whoever catches it knows the key."""

    def __init__(self, node: Node, message: str) -> None:
        super().__init__(message)
        self.node = node

    def report(self, key: str) -> str:
        return f"{self.node.where}: {key}: {self}"


def branch(value: list[Node] | dict[str, Node], where: str) -> Node:
    children = value.values() if isinstance(value, dict) else value
    size = 1 + sum(child.size for child in children)
    depth = 1 + max((child.depth for child in children), default=0)
    _check_limits(size, depth, where)
    return Node(value, where, size=size, depth=depth)


def listed(nodes: list[Node], where: str) -> Node:
    """A list, unless it would have one item."""
    return nodes[0] if len(nodes) == 1 else branch(nodes, where)


def check_count(count: int, where: str) -> None:
    if count > limits.CONFIGURATIONS:
        limit = f"{limits.CONFIGURATIONS:,} configurations"
        raise InputError(f"{where}: the sweeps multiply to more than the limit of {limit}")


def _check_limits(size: int, depth: int, where: str) -> None:
    if depth > limits.SPEC_DEPTH:
        raise InputError(f"{where}: nested more deeply than the limit of {limits.SPEC_DEPTH}")
    if size > limits.SPEC_VALUES:
        raise InputError(
            f"{where}: the spec expands to more than the limit of {limits.SPEC_VALUES:,} values; "
            "put a large task in an .npz file"
        )


def from_python(value: Any, where: str) -> Node:
    count = 0

    def convert(value: Any, depth: int) -> Node:
        nonlocal count
        count += 1
        _check_limits(count + getattr(value, "size", 0), depth, where)
        if hasattr(value, "tolist"):  # NumPy's arrays and scalars
            value = value.tolist()
        if isinstance(value, Mapping):
            return branch({str(k): convert(v, depth + 1) for k, v in value.items()}, where)
        if isinstance(value, list | tuple | range):
            return branch([convert(item, depth + 1) for item in value], where)
        return Node(fspath(value) if isinstance(value, PathLike) else value, where)

    return convert(value, 0)


def from_yaml(source: bytes | str, name: str, errors: list[str], lines: bool = True) -> Node:
    """Faults that leave the rest readable go to `errors`; others raise."""
    reader = _Reader(yaml.parse(source, yaml.CBaseLoader), name, errors, lines)
    try:
        starts = (event for event in reader.events if isinstance(event, yaml.DocumentStartEvent))
        documents = [reader.node(next(reader.events), 0) for _ in starts]
    except yaml.MarkedYAMLError as error:
        raise InputError(_syntax_message(error, reader, source)) from None
    except (yaml.YAMLError, UnicodeError) as error:
        reason = getattr(error, "reason", error)
        raise InputError(
            f"{name}: this is not readable text ({reason}); save it as UTF-8"
        ) from None
    documents = [document for document in documents if document.value != ""]
    if len(documents) > 1:
        raise InputError(f"{documents[1].where}: a second document starts here; remove the `---`")
    return documents[0] if documents else Node("", name, bare=True)


@dataclass
class _Reader:
    events: Iterator[Any]
    name: str
    errors: list[str]
    lines: bool

    def __post_init__(self) -> None:
        self.anchors: dict[str, Node] = {}
        self.count = 0

    def place(self, mark: Any) -> str:
        return f"{self.name}:{mark.line + 1}" if self.lines and mark else self.name

    def node(self, event: Any, depth: int, joined: bool = False) -> Node:
        where = self.place(event.start_mark)
        self.count += 1
        _check_limits(self.count, depth, where)
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self.anchors:
                raise InputError(f"{where}: *{event.anchor} is not defined, or contains itself")
            self.count += self.anchors[event.anchor].size
            return self.anchors[event.anchor]
        if event.tag and ("python" in event.tag or not event.tag.startswith("tag:yaml.org")):
            raise InputError(f"{where}: tags such as {event.tag} are not allowed; write a value")
        if isinstance(event, yaml.ScalarEvent):
            node = Node(event.value, where, bare=not event.style, joined=joined)
        else:
            items, after_comma = [], None
            while not isinstance(item := next(self.events), yaml.CollectionEndEvent):
                items.append(self.node(item, depth + 1, item.start_mark.index == after_comma))
                after_comma = item.end_mark.index + 1
            is_list = isinstance(event, yaml.SequenceStartEvent)
            node = branch(items if is_list else self.mapping(items), where)
        if event.anchor:
            self.anchors[event.anchor] = node
        return node

    def mapping(self, items: list[Node]) -> dict[str, Node]:
        own: dict[str, Node] = {}
        merged: dict[str, Node] = {}
        for key, value in zip(items[::2], items[1::2], strict=True):
            if not isinstance(key.value, str):
                raise InputError(f"{key.where}: a key must be a word")
            if key.value.startswith("\N{NO-BREAK SPACE}"):
                raise InputError(f"{key.where}: indented with no-break spaces; type plain ones")
            if key.value == "<<" and all(isinstance(n.value, dict) for n in value.children()):
                for source in value.children():
                    merged = source.value | merged
            elif key.value in own:
                self.errors.append(given_twice(key.value, own[key.value], key))
            else:
                own[key.value] = replace(value, where=key.where)
        return merged | own


def given_twice(key: str, first: Node, second: Node) -> str:
    return f"{second.where}: {key}: given twice, first at {first.where}; keep one"


def _syntax_message(error: yaml.MarkedYAMLError, reader: _Reader, source: bytes | str) -> str:
    problem = " ".join(filter(None, [error.problem, error.context]))
    opened = reader.place(error.context_mark)
    if error.context_mark and opened != reader.place(error.problem_mark):
        problem += f" (from {opened})"
    lines = (source.encode() if isinstance(source, str) else source).splitlines()
    marks = filter(None, [error.context_mark, error.problem_mark])
    near = b"".join(line for mark in marks for line in lines[max(mark.line - 1, 0) : mark.line + 1])
    advice = next(advice for culprit, advice in CULPRITS.items() if culprit in near)
    return f"{reader.place(error.problem_mark)}: not valid YAML: {problem}; {advice}"
