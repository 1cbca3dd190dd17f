"""What the three families share: loading, binding and an open instance."""

import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, Literal, Self, TypedDict, Unpack

import pyarrow as pa

from . import _native
from ._data import Argument, imported
from ._errors import Error

Jars = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]
Kind = Literal["scalar", "aggregate", "table"]
Volatility = Literal["volatile", "deterministic", "stateful"]

# In the order of ferry.h's enums.
_KINDS: tuple[Kind, ...] = ("scalar", "aggregate", "table")
_VOLATILITIES: tuple[Volatility, ...] = ("volatile", "deterministic", "stateful")


class Options(TypedDict, total=False):
    name: str
    """For messages, and for the result's column. Default: the class's own."""
    returns: str | pa.DataType
    """The result type, as SQL text or an Arrow type. Default: the function's own."""
    properties: Mapping[str, str | int | bool]
    large_offsets: bool
    """Gives large strings and lists, so that one batch's result may pass 2 GiB."""
    stride: int
    """Rows for each entry into Java. Default: ferry's choice."""


@dataclass(frozen=True)
class Signature:
    parameters: tuple[str, ...]
    variadic: bool
    result: str


@dataclass(frozen=True)
class Info:
    name: str
    convention: str
    description: str
    kind: Kind
    volatility: Volatility
    signatures: tuple[Signature, ...]


class Function:
    """A loaded Java class. Any number of threads may call it at once."""

    _kind: ClassVar[Kind | None] = None

    def __init__(self, class_name: str, jars: Jars = (), **options: Unpack[Options]):
        """Loads `class_name`, or `class#method`, from jars or folders, starting the JVM."""
        if unknown := options.keys() - Options.__annotations__.keys():
            raise TypeError(f"unknown option '{min(unknown)}'")
        paths = [jars] if isinstance(jars, str | os.PathLike) else jars
        self.class_name = class_name
        self.jars = [os.path.abspath(path) for path in paths]
        self.options = options
        _ = self._handle

    @cached_property
    def _handle(self) -> "_native.Function":
        properties = []
        for key, value in self.options.get("properties", {}).items():
            properties += [key, str(value).lower() if isinstance(value, bool) else str(value)]
        kind = 0 if self._kind is None else 1 + _KINDS.index(self._kind)
        return _native.load(self.class_name, self.jars, self.options.get("name"), kind, properties)

    def __getstate__(self) -> dict[str, Any]:
        """A pickle names the jars by path, and loads them when it is first used."""
        return {"class_name": self.class_name, "jars": self.jars, "options": self.options}

    def __repr__(self) -> str:
        return f"ferry.{type(self).__name__}({self.class_name!r}, {self.jars!r})"

    @cached_property
    def info(self) -> Info:
        name, convention, description, kind, volatility, signatures = _native.inspect(self._handle)
        return Info(
            name,
            convention,
            description,
            _KINDS[kind - 1],
            _VOLATILITIES[volatility],
            tuple(Signature(*signature) for signature in signatures),
        )

    @property
    def counters(self) -> dict[str, int]:
        """Totals since loading, such as `rows`, `java_nanos` and `error_nulls`."""
        return _native.counters(self._handle)


class Instance:
    """A function bound to one input's types and open, for one thread."""

    def __init__(
        self,
        function: Function,
        schema: pa.Schema,
        arguments: Sequence[Argument],
        outer: bool = False,
    ):
        options = function.options
        self._arguments = arguments
        call = _native.bind(
            function._handle,
            [schema.field(a).type if isinstance(a, int) else a.type for a in arguments],
            [pa.nulls(0) if isinstance(a, int) else a for a in arguments],
            options.get("returns"),
        )
        self.handle = _native.open(
            call,
            [not isinstance(a, int) for a in arguments],
            options.get("stride", 0),
            options.get("large_offsets", False),
            outer,
        )

    def arrays(self, batch: pa.RecordBatch) -> list[pa.Array]:
        return [batch.column(a) if isinstance(a, int) else a for a in self._arguments]

    def feed(self, batch: pa.RecordBatch, groups: pa.Buffer = None) -> None:
        _native.feed(self.handle, self.arrays(batch), batch.num_rows, groups)

    def take(self) -> pa.Array:
        """The results since the last take."""
        return imported(_native.take(self.handle))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: type[BaseException] | None, *details: object) -> None:
        # A failure to close must not hide the failure that came first.
        with suppress(*([Error] if failure else [])):
            _native.close(self.handle)
