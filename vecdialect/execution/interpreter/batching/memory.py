"""Memory as a batch of iterations sees it: watched for dependences, and restored if there is one."""

from collections.abc import Sequence

import numpy as np

from vecdialect.semantics.core.buffers import Buffer, MemRef
from vecdialect.semantics.core.errors import Unsupported
from vecdialect.semantics.core.scalars import Array
from vecdialect.semantics.core.values import Lanes, poison_where


class CannotBatch(Unsupported):
    """The iterations have to run one at a time."""


def addresses_of(memref: MemRef, indices: Sequence[Array], count: int, shape: Sequence[int]) -> Array:
    """For each of `count` iterations, where in the buffer the box of `shape` at its `indices` lies."""
    leading = len(indices) - len(shape)
    starts = np.full(count, memref.offset)
    for index, size, stride, length in zip(indices, memref.sizes, memref.strides, [1] * leading + [*shape]):
        if int(index.min()) < 0 or int(index.max()) + length > size:
            raise CannotBatch("an index is out of bounds")
        starts += index * stride if size > 1 else 0
    for length, stride in zip(shape, memref.strides[leading:]):
        starts = starts[..., None] + np.arange(length) * (stride if length > 1 else 0)
    return starts


class Transaction:
    """Order cannot matter while no two iterations touch one element of a buffer that is written."""

    def __init__(self, read: Sequence[MemRef], written: Sequence[MemRef]) -> None:
        targets, memrefs = {memref.buffer for memref in written}, [*read, *written]
        for memref in memrefs:
            buffer = memref.buffer
            shared = any(np.may_share_memory(buffer.data, other.data) for other in targets - {buffer})
            if shared or memref.data.dtype.hasobject:
                raise CannotBatch("its buffers overlap, or hold wide integers")
        if any((target.base or target).constant or not target.data.flags.writeable for target in targets):
            raise CannotBatch("the memory is constant")
        self._owners = {target: np.zeros(target.data.shape, np.int32) for target in targets}
        self._saved: list[tuple[Buffer, Array, Lanes]] = []
        self.iterations: Array = np.zeros(0, np.int32)
        """The numbers of the iterations that are running, none of them 0."""

    def _claim(self, buffer: Buffer, addresses: Array) -> None:
        owners, ours = self._owners[buffer], self.iterations.reshape(-1, *[1] * (addresses.ndim - 1))
        before = owners.take(addresses)
        if (before == ours).all():
            return
        fresh = before == 0
        owners[addresses] = ours
        if not ((fresh | (before == ours)) & (owners.take(addresses) == ours)).all():
            raise CannotBatch("two iterations touch one element")
        self._saved.append((buffer, addresses[fresh], _gathered(buffer, addresses[fresh])))

    def read(self, buffer: Buffer, addresses: Array) -> Lanes:
        if buffer in self._owners:
            self._claim(buffer, addresses)
        return _gathered(buffer, addresses)

    def write(self, buffer: Buffer, addresses: Array, lanes: Lanes) -> None:
        self._claim(buffer, addresses)
        _scatter(buffer, addresses, lanes)

    def undo(self) -> None:
        for saved in self._saved:
            _scatter(*saved)


def _gathered(buffer: Buffer, addresses: Array) -> Lanes:
    poison = None if buffer.poison is None else buffer.poison.take(addresses)
    return poison_where(buffer.data.take(addresses), poison)


def _scatter(buffer: Buffer, addresses: Array, lanes: Lanes) -> None:
    buffer.data[addresses] = lanes.data
    if lanes.poison is not None or buffer.poison is not None:
        buffer.tracked_poison()[addresses] = False if lanes.poison is None else lanes.poison
