"""Ops that move lanes and rows."""

from collections.abc import Sequence

from xdsl.ir import Attribute, Operation, SSAValue

from vecdialect import ops
from vecdialect.definition.mixed import Mixed
from vecdialect.definition.op import ValueLike
from vecdialect.dialects import llvm, ub
from vecdialect.ir.internals import operands_of
from vecdialect.ir.types import element_of, is_vector, rank_of, row_length
from vecdialect.lowering.vector_to_llvm.values import as_i64, as_llvm, cast, is_row, llvm_type, shared
from vecdialect.rewriting.rule import Rewritten, rule
from vecdialect.rewriting.vectors import reshaped, spread


def _split(op: ops.ExtractOp | ops.InsertOp, whole: SSAValue) -> tuple[list[int], Mixed | None] | None:
    """The position among the rows, and the lane if one is meant. None if the rows are not known."""
    position, rank = op.position, rank_of(whole.type)
    leading, lane = (position, None) if len(position) < rank else (position[:-1], (0, *position)[-1])
    known = [entry for entry in leading if isinstance(entry, int)]
    return (known, lane) if len(known) == len(leading) else None


def _is_poison(position: Sequence[Mixed]) -> bool:
    return any(isinstance(entry, int) and entry < 0 for entry in position)


def _poison(op: Operation, type: Attribute) -> SSAValue:
    return shared(op, type, lambda: llvm.PoisonOp(llvm_type(type)))


def _member(whole: SSAValue, position: Sequence[int]) -> SSAValue:
    return llvm.ExtractValueOp(whole, position).res if position else whole


@rule
def extract_to_llvm(op: ops.ExtractOp) -> Rewritten:
    """x[i, j] = extractelement(extractvalue(x, i), j)"""
    type = op.result.type
    if _is_poison(op.position):
        return ub.PoisonOp(type)
    if (found := _split(op, op.vector)) is None:
        return None
    part, lane = _member(as_llvm(op.vector), found[0]), found[1]
    if lane is None:
        return cast(part, type)
    return spread(cast(llvm.ExtractElementOp(part, as_i64(op, lane)), element_of(type)), type)


@rule
def insert_to_llvm(op: ops.InsertOp) -> Rewritten:
    """insert(s, x, [i, j]) = insertvalue(insertelement(s, extractvalue(x, i), j), x, i)"""
    type = op.result.type
    if _is_poison(op.position):
        return ub.PoisonOp(type)
    if (found := _split(op, op.dest)) is None:
        return None
    (position, lane), whole = found, as_llvm(op.dest)
    if lane is None:
        part = as_llvm(op.source)
    else:
        scalar = as_llvm(reshaped(op.source, element_of(type)))
        part = llvm.InsertElementOp(scalar, _member(whole, position), as_i64(op, lane))
    return cast(llvm.InsertValueOp(part, whole, position) if position else part, type)


@rule
def broadcast_to_llvm(op: ops.BroadcastOp) -> Rewritten:
    """broadcast(s) = shufflevector(insertelement(s, poison, 0), [0, 0, …])"""
    type, source = op.result.type, op.source
    if source.type == type:
        return source
    if not is_row(type):
        return None
    if is_vector(source.type) and llvm_type(source.type) == llvm_type(type):
        return cast(as_llvm(source), type)
    nothing = _poison(op, type)
    first = llvm.InsertElementOp(as_llvm(reshaped(source, element_of(type))), nothing, as_i64(op, 0))
    return cast(llvm.ShuffleVectorOp(first, nothing, [0] * row_length(type)), type)


@rule
def shuffle_to_llvm(op: ops.ShuffleOp) -> Rewritten:
    """shuffle(x, y) = shufflevector(x, y), once the shorter of the two is padded"""
    if not is_row(op.result.type):
        return None
    lengths = [row_length(type) for type in op.operand_types]
    first, second = (
        row if n == max(lengths) else llvm.ShuffleVectorOp(row, row, [*range(n), *[-1] * (max(lengths) - n)])
        for row, n in zip(map(as_llvm, operands_of(op)), lengths)
    )
    picks = [pick if pick < lengths[0] else pick - lengths[0] + max(lengths) for pick in op.picks]
    return cast(llvm.ShuffleVectorOp(first, second, picks), op.result.type)


@rule
def from_elements_to_llvm(op: ops.FromElementsOp) -> Rewritten:
    """from_elements(a, b) = insertelement(b, insertelement(a, poison, 0), 1)"""
    if not is_row(type := op.result.type):
        return None
    row: ValueLike = _poison(op, type)
    for lane, element in enumerate(operands_of(op)):
        row = llvm.InsertElementOp(as_llvm(element), row, as_i64(op, lane))
    return cast(row, type)


@rule
def to_elements_to_llvm(op: ops.ToElementsOp) -> Rewritten:
    """to_elements(x)#i = extractelement(x, i)"""
    if not is_row(op.source.type):
        return None
    row = as_llvm(op.source)
    return [cast(llvm.ExtractElementOp(row, as_i64(op, lane.index)), lane.type) for lane in op.results]


@rule
def bitcast_to_llvm(op: ops.BitcastOp) -> Rewritten:
    """vector.bitcast(x) = llvm.bitcast(x)"""
    type = op.result.type
    return cast(llvm.BitcastOp(as_llvm(op.source), llvm_type(type)), type) if is_row(type) else None


@rule
def interleave_to_llvm(op: ops.InterleaveOp) -> Rewritten:
    """interleave(x, y) = interleave2(x, y)"""
    type = op.result.type
    return cast(llvm.InterleaveOp(vec1=as_llvm(op.lhs), vec2=as_llvm(op.rhs)), type) if is_row(type) else None


@rule
def deinterleave_to_llvm(op: ops.DeinterleaveOp) -> Rewritten:
    """deinterleave(x)#i = extractvalue(deinterleave2(x), i)"""
    if not is_row(op.source.type):
        return None
    halves = llvm.DeinterleaveOp(vec=as_llvm(op.source))
    return [cast(llvm.ExtractValueOp(halves, [half.index]), half.type) for half in op.results]


@rule
def scalable_extract_to_llvm(op: ops.ScalableExtractOp) -> Rewritten:
    """scalable.extract(x, i) = llvm.vector.extract(x, i)"""
    type = op.result.type
    return cast(llvm.VectorExtractOp(as_llvm(op.source), op.pos.value.data, llvm_type(type)), type)


@rule
def scalable_insert_to_llvm(op: ops.ScalableInsertOp) -> Rewritten:
    """scalable.insert(x, y, i) = llvm.vector.insert(x, y, i)"""
    return cast(llvm.VectorInsertOp(as_llvm(op.source), as_llvm(op.dest), op.pos.value.data), op.dest.type)
