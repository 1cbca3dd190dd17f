"""Gives the rows of a stream dense group numbers, in the order that keys first appear."""

from collections.abc import Iterable, Iterator, Sequence

import pyarrow as pa
import pyarrow.compute as pc

from ._data import without_views
from ._errors import MismatchError

_PAIR = 1 << 32
_LEAST_ROWS = 1 << 16


class _Numbering:
    """Numbers the distinct values of one column, null among them."""

    def __init__(self, values: pa.Array):
        self.values = values

    def number(self, column: pa.ChunkedArray) -> pa.Array:
        # Known values go first, and so keep their numbers.
        known = len(self.values)
        both = pa.chunked_array([self.values, *column.chunks])
        encoded = pc.dictionary_encode(both, null_encoding="encode")
        self.values = encoded.chunk(0).dictionary
        return pa.chunked_array([c.indices for c in encoded.chunks])[known:].combine_chunks()


def _comparable(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """The column in a form where equal keys have equal bytes."""
    kind = column.type
    if pa.types.is_run_end_encoded(kind):
        return _comparable(pc.run_end_decode(column))
    if isinstance(kind, pa.BaseExtensionType):
        return _comparable(column.cast(kind.storage_type))
    if pa.types.is_dictionary(kind):
        plain = without_views(kind.value_type)
        chunks = [chunk.dictionary.cast(plain).take(chunk.indices) for chunk in column.chunks]
        return _comparable(pa.chunked_array(chunks, plain))
    if pa.types.is_decimal(kind) and kind.bit_width < 128:
        return column.cast(pa.decimal128(kind.precision, kind.scale))
    if pa.types.is_floating(kind):
        # Adding zero turns -0.0 into 0.0.
        zero, nan = pa.scalar(0.0, kind), pa.scalar(float("nan"), kind)
        return pc.if_else(pc.is_nan(column), nan, pc.add(column, zero))
    return column.cast(without_views(kind))


class Groups:
    def __init__(self, schema: pa.Schema, keys: Sequence[int]):
        self._keys = keys
        self._fields = [schema.field(key) for key in keys]
        for field in self._fields:
            if pa.types.is_nested(field.type) and not pa.types.is_run_end_encoded(field.type):
                raise MismatchError(f"cannot group by '{field.name}', a {field.type}", "mismatch")
        self._columns = [
            _Numbering(pa.nulls(0, _comparable(pa.chunked_array([], field.type)).type))
            for field in self._fields
        ]
        # Each further key is paired with the number of the keys before it.
        self._pairs = [_Numbering(pa.nulls(0, pa.int64())) for _ in keys[1:]]

    def __len__(self) -> int:
        numberings = self._pairs or self._columns
        return len(numberings[-1].values) if numberings else 1

    def assign(
        self, batches: Iterable[pa.RecordBatch]
    ) -> Iterator[tuple[pa.RecordBatch, pa.Buffer]]:
        """Yields each batch with a 32-bit group number a row."""
        held: list[pa.RecordBatch] = []
        rows = 0
        for batch in batches:
            held.append(batch)
            rows += batch.num_rows
            # Each round hashes the known keys again. Waiting for as many rows keeps that linear.
            if rows >= max(_LEAST_ROWS, len(self)):
                yield from self._assign(held, rows)
                held, rows = [], 0
        if rows > 0:
            yield from self._assign(held, rows)

    def _assign(
        self, batches: list[pa.RecordBatch], rows: int
    ) -> Iterator[tuple[pa.RecordBatch, pa.Buffer]]:
        numbers = pa.repeat(pa.scalar(0, pa.int32()), 0 if self._keys else rows)
        for i, key in enumerate(self._keys):
            column = _comparable(pa.chunked_array([batch.column(key) for batch in batches]))
            own = self._columns[i].number(column)
            if i > 0:
                pairs = pc.add(pc.multiply(numbers.cast(pa.int64()), _PAIR), own)
                own = self._pairs[i - 1].number(pa.chunked_array([pairs]))
            numbers = own
        start = numbers.offset
        for batch in batches:
            yield batch, numbers.buffers()[1].slice(4 * start, 4 * batch.num_rows)
            start += batch.num_rows

    def keys(self) -> dict[str, pa.Array]:
        """The key columns, with a row for each group."""
        columns: list[pa.Array] = []
        numbers = pa.arange(0, len(self))
        for i in reversed(range(len(self._keys))):
            own = numbers
            if i > 0:
                pairs = self._pairs[i - 1].values.take(numbers)
                numbers, own = pc.divide(pairs, _PAIR), pc.bit_wise_and(pairs, _PAIR - 1)
            values = self._columns[i].values.take(own)
            kind = self._fields[i].type
            columns.insert(
                0, values.cast(kind) if isinstance(kind, pa.BaseExtensionType) else values
            )
        return {field.name: column for field, column in zip(self._fields, columns, strict=True)}
