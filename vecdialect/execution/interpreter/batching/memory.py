"""Memory as a batch of iterations sees it: watched for dependences, and restored if there is one."""

import math
from collections.abc import Sequence
from typing import Any, NoReturn

import numpy as np

from vecdialect.execution.interpreter.batching.indices import CannotBatch, Varying, bounds_of
from vecdialect.ir.types import Shape
from vecdialect.semantics.core.buffers import Buffer, MemRef
from vecdialect.semantics.core.scalars import Array
from vecdialect.semantics.core.values import Lanes, poison_where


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

    def claim(self, buffer: Buffer, addresses: Array, shape: Shape) -> None:
        """Each iteration is about to touch a box of `shape`."""
        if (owners := self._owners.get(buffer)) is None:
            return
        if addresses.size != self.iterations.size * math.prod(shape):
            raise CannotBatch("two iterations touch one element")
        ours = self.iterations.reshape(-1, 1)
        addresses = addresses.reshape(len(ours), -1)
        before = owners.take(addresses)
        if (before == ours).all():
            return
        fresh = before == 0
        owners[addresses] = ours
        if not ((fresh | (before == ours)) & (owners.take(addresses) == ours)).all():
            raise CannotBatch("two iterations touch one element")
        self._saved.append((buffer, addresses[fresh], _gathered(buffer, addresses[fresh])))

    def undo(self) -> None:
        for saved in self._saved:
            _scatter(*saved)


class Watched(MemRef):
    """Stands for a memref in the semantics of an access, which may move one box of `shape` an iteration."""

    __slots__ = ("_buffer", "_shape", "_transaction")

    def __init__(self, memref: MemRef, shape: Shape, transaction: Transaction) -> None:
        self.element, self.offset = memref.element, memref.offset
        self.sizes, self.strides = memref.sizes, memref.strides
        self._buffer, self._shape, self._transaction = memref.buffer, shape, transaction

    @property
    def buffer(self) -> NoReturn:  # pyright: ignore[reportIncompatibleVariableOverride]
        raise CannotBatch("the access goes by address, which is not watched")

    def _claimed(self, where: tuple[Any, ...]) -> Array:
        """The addresses of a box, which the semantics have found to be in bounds."""
        offset, terms, leading = self.offset, list[Array](), len(where) - len(self._shape)
        for axis, (first, size, stride) in enumerate(zip(where, self.sizes, self.strides)):
            if axis >= leading:
                first, stop = first.start, first.stop
                # The iterations go the same way, so a box that is cut short in one is so in all.
                if bounds_of(stop)[1] != bounds_of(first)[1] + self._shape[axis - leading]:
                    raise CannotBatch("only a part of the vector is in bounds")
            if type(first) is not Varying:
                offset += first * stride
            elif size > 1:
                terms.append(first.data if stride == 1 else first.data * stride)
        addresses = np.asarray(sum(terms, offset))
        for length, stride in zip(self._shape, self.strides[leading:]):
            addresses = addresses[..., None] + np.arange(length) * (stride if length > 1 else 0)
        self._transaction.claim(self._buffer, addresses, self._shape)
        return addresses

    def read(self, where: Any = (...,)) -> Lanes:
        return _gathered(self._buffer, self._claimed(where))

    def write(self, where: Any, lanes: Lanes) -> None:
        addresses = self._claimed(where)
        # In a batch of one iteration, the lanes may have its axes and the addresses not.
        _scatter(self._buffer, addresses.reshape(self._transaction.iterations.shape + self._shape), lanes)


def _gathered(buffer: Buffer, addresses: Array) -> Lanes:
    poison = None if buffer.poison is None else buffer.poison.take(addresses)
    return poison_where(buffer.data.take(addresses), poison)


def _scatter(buffer: Buffer, addresses: Array, lanes: Lanes) -> None:
    buffer.data[addresses] = lanes.data
    if lanes.poison is not None or buffer.poison is not None:
        buffer.tracked_poison()[addresses] = False if lanes.poison is None else lanes.poison
