"""The casts between MLIR's types and those of the llvm dialect that they are lowered to."""

from collections.abc import Sequence

import numpy as np
from xdsl.ir import Attribute, Operation

from vecdialect.dialects.llvm.types import (
    converted_type,
    descriptor_of,
    is_pointer,
    member_count,
    member_type,
)
from vecdialect.ir.types import element_of, is_memref, is_vector, rank_of
from vecdialect.semantics.core.buffers import Aggregate, MemRef, Pointer, RuntimeValue
from vecdialect.semantics.core.errors import UndefinedBehaviour, Unsupported
from vecdialect.semantics.core.scalars import dtype_of, from_bits, is_integral, to_bits, wrap
from vecdialect.semantics.core.values import Lanes, index_value, joined, lane_shape, poison_of, scalar_of
from vecdialect.semantics.memref import require_type


def converted(op: Operation, inputs: Sequence[RuntimeValue]) -> Sequence[RuntimeValue]:
    if len(inputs) == 1:
        (value,), source, (target, *more) = inputs, op.operands[0].type, op.result_types
        if more:
            if is_pointer(element_of(source)) and is_memref(target) and rank_of(target) == 1:
                return _place(value, element_of(target))
        elif isinstance(value, MemRef) and is_memref(source) and target == descriptor_of(source):
            return [_descriptor(value)]
        elif isinstance(value, Aggregate) and is_memref(target):
            return [require_type(_described(value, target), target)]
        elif (common := converted_type(source) or source) == (converted_type(target) or target):
            lanes = _stacked(value, common) if isinstance(value, Aggregate) else value
            if isinstance(lanes, Lanes):
                return [_as_type(lanes, _lane_type(source), target)]
    raise Unsupported("this conversion is not supported")


# Numbers and vectors


def _lane_type(type: Attribute) -> Attribute:
    return element_of(type) if (row := member_type(type, [0])) is None else _lane_type(row)


def _stacked(value: RuntimeValue | None, type: Attribute) -> Lanes:
    """An array of rows as one vector."""
    if (part := member_type(type, [0])) is None:
        return value if isinstance(value, Lanes) else poison_of(type)
    members = value.fields if isinstance(value, Aggregate) else {}
    return joined(np.stack, [_stacked(members.get(i), part) for i in range(member_count(type))])


def _as_type(lanes: Lanes, old: Attribute, type: Attribute) -> RuntimeValue:
    """The same bits, from lanes of type `old`."""
    if (part := member_type(type, [0])) is not None:
        rows = (lanes.moved(lambda array, i=i: array[i]) for i in range(member_count(type)))
        return Aggregate(dict(enumerate(_as_type(row, old, part) for row in rows)))
    if (new := element_of(type)) != old:
        integers = is_integral(old) and is_integral(new)
        data = wrap(lanes.data, new) if integers else from_bits(to_bits(lanes.data, old), new)
        lanes = Lanes(data, lanes.poison)
    return lanes.moved(lambda array: array.reshape(lane_shape(type))) if is_vector(type) else lanes


# Memrefs


def _descriptor(memref: MemRef) -> Aggregate:
    lists = [Aggregate(dict(enumerate(map(index_value, sizes)))) for sizes in (memref.sizes, memref.strides)]
    pointer = Pointer(memref.buffer)
    return Aggregate(dict(enumerate([pointer, pointer, index_value(memref.offset), *lists])))


def _described(descriptor: Aggregate, type: Attribute) -> MemRef:
    def number(*path: int) -> int:
        if not isinstance(field := descriptor.at(path), Lanes):
            raise UndefinedBehaviour(f"field {list(path)} of the descriptor is not set")
        return field.number()

    if not isinstance(pointer := descriptor.at([1]), Pointer):
        raise UndefinedBehaviour("the descriptor has no pointer")
    sizes, strides = ([number(field, axis) for axis in range(rank_of(type))] for field in (3, 4))
    return MemRef(pointer.rebased(scalar_of(type)), element_of(type), number(2), sizes, strides)


def _place(value: RuntimeValue, element: Attribute) -> list[RuntimeValue]:
    """A pointer's whole allocation, its index there, and for a vector of pointers the offset of each."""
    pointer, *distances = value.fields.values() if isinstance(value, Aggregate) else [value]
    if not isinstance(pointer, Pointer):
        raise UndefinedBehaviour("the pointer is poison")
    unit = dtype_of(element).itemsize
    index, misalignment = divmod(pointer.offset, unit)
    buffer = pointer.buffer.retyped(dtype_of(element), misalignment)
    place: list[RuntimeValue] = [MemRef(buffer, element, 0, [buffer.size], [1]), index_value(index)]
    for lanes in distances:
        assert isinstance(lanes, Lanes)
        if np.count_nonzero(lanes.data % unit):
            raise Unsupported("the pointers are not a whole number of elements apart")
        place.append(Lanes(lanes.data // unit, lanes.poison))
    return place
