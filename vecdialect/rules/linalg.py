"""What tiling, bufferization and layout changes leave around linalg's ops."""

from xdsl.ir import SSAValue

from vecdialect.definition.bodies import yielded
from vecdialect.definition.shaped import Cast, is_static
from vecdialect.dialects import linalg, memref, tensor
from vecdialect.dialects.linalg.structured import tensor_types
from vecdialect.ir.constants import ints
from vecdialect.ir.diagnostics import LocatedError
from vecdialect.ir.internals import children_of, discard, walk
from vecdialect.ir.types import element_of, is_tensor
from vecdialect.rewriting import ERASE, Rewritten, producer, rule
from vecdialect.rules.shaped import as_result, cast_if_needed, only_forgets


@rule
def dim_of_linalg_result(op: tensor.DimOp, source: linalg.DestinationStyle) -> Rewritten:
    """dim(op(ins, out), i) = dim(out, i)"""
    return tensor.DimOp(source.outputs[source.results.index(op.source)], op.index)


def _before_cast(value: SSAValue) -> SSAValue:
    cast: Cast | None = producer(value, (tensor.CastOp, memref.CastOp))
    return cast.source if cast and only_forgets(cast.source.type, value.type) else value


@rule(local=False)
def structured_of_cast(op: linalg.Structured) -> Rewritten:
    """op(cast(x)) = cast(op(x)), if the cast only forgets, and the sizes that it hid agree"""
    operands = list(map(_before_cast, op.operands))
    if operands == list(op.operands):
        return None
    types = tensor_types(operands[len(op.inputs) :])
    new = op.from_parts(operands, types, dict(op.properties), dict(op.attributes))
    new.add_region(op.body.clone())
    try:
        new.check()
    except LocatedError:
        for inner in walk(new):
            discard(inner)
        return None
    if not types:
        return new
    return [cast_if_needed(tensor.CastOp, value, type) for value, type in zip(new.results, op.result_types)]


@rule
def identity_structured(op: linalg.GenericOp | linalg.TransposeOp | linalg.BroadcastOp) -> Rewritten:
    """an op that yields each element of an input at the same place = that input"""
    if not op.outputs or len(children_of(op)) > 1 or any(op.reduces()):
        return None
    inputs, axes = dict[SSAValue, SSAValue](zip(op.body.block.args, op.inputs)), op.axes
    loops = list(range(len(op.reduces())))
    if axes is None or any(dims != axes[0] for dims in axes) or sorted(axes[0]) != loops:
        return None
    sources = [inputs.get(value) for value in yielded(op.body)]
    if not op.results:
        return ERASE if sources == list(op.outputs) else None
    same = [source for source, type in zip(sources, op.result_types) if source and source.type == type]
    return [*same] if len(same) == len(op.results) else None


@rule
def copy_onto_itself(op: linalg.Copy) -> Rewritten:
    """copy(x, x) = x"""
    if op.inputs[0] is not op.output or not op.only_moves:
        return None
    return op.output if op.results else ERASE


@rule(local=False)
def index_of_single_trip(op: linalg.IndexOp) -> Rewritten:
    """index(loop) = 0, if the loop runs once"""
    owner = op.parent_op()
    runs_once = isinstance(owner, linalg.Structured) and owner.trip_counts()[op.dim.value.data] == 1
    return as_result(0) if runs_once else None


@rule
def linalg_transpose_of_transpose(op: linalg.TransposeOp, input: linalg.TransposeOp) -> Rewritten:
    """transpose(transpose(t, p), q) = transpose(t, p[q])"""
    if not (op.only_moves and input.only_moves):
        return None
    inner = ints(input.permutation)
    return linalg.TransposeOp(input.input, op.init, [inner[dim] for dim in ints(op.permutation)])


def _filler(value: SSAValue) -> SSAValue | None:
    """What a fill has put in every element of a tensor."""
    fill = producer(value, linalg.Fill)
    return fill.value if fill and fill.has_implied_body else None


@rule
def extract_of_fill(op: tensor.ExtractOp) -> Rewritten:
    """extract(fill(x), i) = x"""
    return _filler(op.tensor)


@rule
def move_of_fill(op: linalg.TransposeOp | linalg.Copy | linalg.PackOp) -> Rewritten:
    """transpose(fill(x), out) = fill(x, out), and so for copy, and for pack unless it pads with another"""
    (output,) = op.outputs
    if not is_tensor(output.type) or (value := _filler(op.operands[0])) is None:
        return None
    moves = op.padding_value in (None, value) if isinstance(op, linalg.PackOp) else op.only_moves
    return linalg.FillOp(value, output) if moves and value.type == element_of(output.type) else None


@rule
def relayout_undone(op: linalg.Relayout, source: linalg.Relayout) -> Rewritten:
    """unpack(pack(t)) = t and pack(unpack(t)) = t, if the tilings are equal and no padding is lost"""
    if type(op) is type(source) or not is_static(op.result.type) or source.source.type != op.result.type:
        return None
    if element_of(op.source.type) != element_of(op.result.type):
        return None
    if [*op.tiles.items()] != [*source.tiles.items()] or [*op.outer_order] != [*source.outer_order]:
        return None
    return None if isinstance(op, linalg.PackOp) and op.padding_value is not None else source.source
