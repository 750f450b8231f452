"""Lowers a large `vector.contract` between transfers, so that its operands never become values."""

from functools import partial
from math import prod

from xdsl.ir import Attribute, Operation, SSAValue

from vecdialect.codegen.dot.contraction import Contraction, Operand
from vecdialect.codegen.dot.elements import Conversion, fills_lanes, summed_as
from vecdialect.codegen.dot.isolation import isolated
from vecdialect.codegen.dot.kernels import contract
from vecdialect.codegen.dot.tiling import Tuning
from vecdialect.dialects import arith, memref
from vecdialect.ir.effects import Effect, effects_of
from vecdialect.ir.internals import defining_op, is_unused, users_of
from vecdialect.ir.layouts import strides_and_offset
from vecdialect.ir.structure import is_masked
from vecdialect.ir.types import (
    DYNAMIC,
    bit_width,
    element_of,
    is_float,
    is_memref,
    is_scalable,
    is_vector,
    shape_of,
)
from vecdialect.ops import BroadcastOp, ContractOp, Kind, TransferReadOp, TransferWriteOp
from vecdialect.ops.attributes import IteratorType
from vecdialect.ops.contract import Promotion
from vecdialect.ops.transfer import TransferOp
from vecdialect.rewriting.builder import Builder, Index
from vecdialect.rewriting.guard import integer_of
from vecdialect.rewriting.rewriter import Rewriter
from vecdialect.rewriting.rule import Edit
from vecdialect.rewriting.vectors import splat_of
from vecdialect.rules.transfer.footprints import spans

# How many ops may stand between a delayed read and the write. A bound keeps the pass linear.
_READ_DISTANCE = 256


def lower_contract(op: ContractOp, tuning: Tuning) -> Edit | None:
    write = write_of_large_contract(op, tuning)
    return (
        partial(_replace, op, write, tuning) if write is not None and is_memref(write.source.type) else None
    )


def write_of_large_contract(op: ContractOp, tuning: Tuning) -> TransferWriteOp | None:
    """The only user of a contract that is worth a kernel."""
    users = users_of(op.result)
    write = users[0] if len(users) == 1 else None
    if not isinstance(write, TransferWriteOp) or write.parent is not op.parent:
        return None
    return write if _is_eligible(op, tuning) else None


def _replace(op: ContractOp, write: TransferWriteOp, tuning: Tuning, rewriter: Rewriter) -> None:
    """A kernel takes the place of the write, and reads memory there.

    A vector that it cannot read or write in place, such as a padded one, passes through scratch memory.
    """
    b, element = Builder(write), element_of(op.result.type)
    lhs_loops, rhs_loops, output_loops = op.axes

    def operand(vector: SSAValue, loops: tuple[int, ...], transfer: TransferOp | None) -> Operand:
        stored = element_of(vector.type)
        unsigned = Promotion.between(stored, element) is Promotion.UNSIGNED
        conversion = Conversion.through(stored, element, summed_as(element), unsigned=unsigned)
        assert conversion is not None
        if transfer is None:
            return Operand(b.scratch(element_of(vector.type), shape_of(vector.type)), loops, conversion)
        along = dict(zip(transfer.axes, loops))
        return Operand(
            _window(b, transfer), [along.get(axis) for axis in range(len(transfer.indices))], conversion
        )

    def source(vector: SSAValue, loops: tuple[int, ...]) -> Operand:
        found = operand(vector, loops, read := _delayed_read(vector, write))
        if read is None:
            b.emit(
                TransferWriteOp(vector, found.buffer, b.indices([0] * len(loops)), inside=[True] * len(loops))
            )
        return found

    in_place = _is_plain(write)
    output = operand(op.result, output_loops, write if in_place else None)
    scalar = _splat(b, op.acc)
    addend = source(op.acc, output_loops) if scalar is None else output.conversion.loaded(b, scalar)
    sizes = [size for size, _ in op.iteration_dims]
    contraction = Contraction(source(op.lhs, lhs_loops), source(op.rhs, rhs_loops), output, addend, sizes)
    for safe in isolated(b, contraction, fills_first=False) if in_place else [contraction]:
        contract(b, safe, tuning)
    staged = None
    if not in_place:
        rank, padding = len(output_loops), b.constant(0, element)
        staged = TransferReadOp(
            output.buffer, b.indices([0] * rank), padding, op.result.type, inside=[True] * rank
        )
        b.emit(staged)
    b.finish(rewriter)
    if staged is not None:
        rewriter.replace_uses(op.result, staged.result)

    producers = dict.fromkeys(map(defining_op, op.operands))
    for old in (write, op) if in_place else (op,):
        rewriter.erase(old)
    for old in producers:
        if isinstance(old, TransferReadOp | BroadcastOp | arith.ConstantOp) and is_unused(old):
            rewriter.erase(old)


def _is_eligible(op: ContractOp, tuning: Tuning) -> bool:
    if op.kind.data is not Kind.ADD or is_masked(op) or any(map(is_scalable, op.operand_types)):
        return False
    parallel = {loop for loop, kind in enumerate(op.iterator_types) if kind.data is IteratorType.PARALLEL}
    if parallel != set(op.axes[2]):
        return False
    is_read = all(isinstance(defining_op(factor), TransferReadOp) for factor in (op.lhs, op.rhs))
    is_large = prod(size for size, _ in op.iteration_dims) >= tuning.min_contract
    return is_read and is_large and _widens(element_of(op.lhs.type), element_of(op.result.type))


def _widens(factor: Attribute, total: Attribute) -> bool:
    if not fills_lanes(factor) or not fills_lanes(total):
        return False
    return factor == total or (is_float(factor) == is_float(total) and bit_width(factor) < bit_width(total))


def _is_plain(transfer: TransferOp) -> bool:
    """Whether each lane is an element of its own, in a strided memref."""
    buffer = transfer.source.type
    if strides_and_offset(buffer) is None or element_of(buffer) != element_of(transfer.vector.type):
        return False
    is_too_small = any(DYNAMIC != size < extent for size, extent in zip(shape_of(buffer), _extents(transfer)))
    if transfer.mask is not None or is_too_small:
        return False
    for axis, size, inside in zip(transfer.axes, shape_of(transfer.vector.type), transfer.inside):
        if axis is None:
            return False
        start = integer_of(transfer.indices[axis])
        if not inside and (start is None or not 0 <= start <= shape_of(buffer)[axis] - size):
            return False
    return True


def _delayed_read(vector: SSAValue, write: Operation) -> TransferReadOp | None:
    """The read that gives `vector`, if memory still holds the same when `write` is reached."""
    read = op = defining_op(vector)
    if not isinstance(read, TransferReadOp) or not _is_plain(read):
        return None
    for _ in range(_READ_DISTANCE):
        if op is None or op is write or effects_of(op) & (Effect.WRITE | Effect.FREE):
            break
        op = op.next_op
    return read if op is write else None


def _extents(transfer: TransferOp) -> tuple[int, ...]:
    return tuple(size for size, _ in spans(transfer))


def _window(b: Builder, transfer: TransferOp) -> SSAValue:
    """The part of the memref that `transfer` touches. Equal parts are one value."""
    sizes = _extents(transfer)
    if sizes == shape_of(transfer.source.type):
        return transfer.source
    starts: list[Index] = [0 if integer_of(index) == 0 else index for index in transfer.indices]
    return b.pure(memref.SubviewOp, transfer.source, tuple(starts), sizes, (1,) * len(sizes))


def _splat(b: Builder, acc: SSAValue) -> SSAValue | None:
    """The scalar that is in every lane."""
    scalar = splat_of(acc) if is_vector(acc.type) else acc
    return scalar if scalar is None or isinstance(scalar, SSAValue) else b.splat(scalar, scalar.type)
