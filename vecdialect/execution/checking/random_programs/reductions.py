"""Reductions, scans and products, with every combining kind."""

from collections.abc import Sequence

from vecdialect.execution.checking.random_programs.arithmetic import binary
from vecdialect.execution.checking.random_programs.builder import Builder, Family
from vecdialect.execution.checking.random_programs.masks import masked
from vecdialect.execution.checking.random_programs.types import (
    Dim,
    Taint,
    Type,
    Value,
    affine_map,
    is_float,
    listed,
)

FAMILY = Family()

_INTEGER_KINDS = ["add", "add", "mul", "minsi", "maxsi", "minui", "maxui", "and", "or", "xor"]
_FLOAT_KINDS = ["add", "add", "add", "mul", "minnumf", "maxnumf", "minimumf", "maximumf"]


def _kind(b: Builder, v: Value[Type]) -> tuple[str, Taint, Taint]:
    """A combining kind, what would make the order of the operands matter, and the result's taint."""
    if not is_float(v.type.element):
        return b.choice(_INTEGER_KINDS), Taint.NONE, Taint.NONE
    kinds = [kind for kind in _FLOAT_KINDS if kind != "mul" or v.type.count <= 4]
    return b.choice(kinds), Taint.ROUNDED, Taint.ROUNDED


def _maybe_mask(b: Builder, dims: Sequence[Dim]) -> Value[Type] | None:
    return b.mask(dims) if dims and b.chance(0.3) else None


@FAMILY.step(2)
def reduction(b: Builder, v: Value[Type]) -> None:
    if v.type.rank <= 1:
        kind, avoid, taint = _kind(b, v)
        operands = [b.clean(v, avoid)] + [b.get(v.type.scalar, avoid) for _ in range(b.chance(0.5))]
        text = f"vector.reduction <{kind}>, {listed(operands)} : {v.type} into {v.type.scalar}"
        masked(b, _maybe_mask(b, v.type.dims), text, [v.type.scalar], *operands, taint=taint)


@FAMILY.step(3)
def multi_reduction(b: Builder, v: Value[Type]) -> None:
    if v.type.rank:
        kind, avoid, taint = _kind(b, v)
        only_units = b.chance(0.3)
        axes = [axis for axis, n in enumerate(v.type.shape) if (n == 1 if only_units else b.chance(0.55))]
        type = v.type.shaped_or_scalar(dim for axis, dim in enumerate(v.type.dims) if axis not in axes)
        v, acc = b.clean(v, avoid), b.get(type, avoid)
        text = f"vector.multi_reduction <{kind}>, {v}, {acc} {axes} : {v.type} to {type}"
        masked(b, _maybe_mask(b, v.type.dims), text, [type], v, acc, taint=taint)


@FAMILY.step()
def scan(b: Builder, v: Value[Type]) -> None:
    if v.type.rank > 1 or (v.type.rank and b.zero_d):
        (kind, avoid, taint), axis = _kind(b, v), b.up_to(v.type.rank - 1)
        rest = v.type.shaped(v.type.dims[:axis] + v.type.dims[axis + 1 :])
        v, initial = b.clean(v, avoid), b.get(rest, avoid)
        options = f"inclusive = {b.choice(('true', 'false'))}, reduction_dim = {axis} : i64"
        text = f"vector.scan <{kind}>, {v}, {initial} {{{options}}} : {v.type}, {rest}"
        b.emit_many(text, [v.type, rest], v, initial, taint=taint)


@FAMILY.step()
def fma(b: Builder, v: Value[Type]) -> None:
    if is_float(v.type.element):
        operands = b.shuffled((v, b.get(v.type), b.get(v.type)))
        name = b.choice(("vector.fma", "vector.fma", "math.fma"))
        b.emit(f"{name} {listed(operands)} : {v.type}", v.type, *operands, taint=Taint.ROUNDED)


@FAMILY.step(2)
def outerproduct(b: Builder, v: Value[Type]) -> None:
    if v.type.rank != 1:
        return
    kind, avoid, taint = _kind(b, v)
    columns = [] if b.chance(0.3) else [(b.choice(b.sizes), v.type.scalable or b.dim()[1])]
    if b.fits(type := v.type.shaped([*v.type.dims, *columns])):
        operands = [b.clean(v, avoid), b.get(v.type.shaped_or_scalar(columns), avoid)]
        operands += [b.get(type, avoid) for _ in range(b.chance(0.7))]
        text = f"vector.outerproduct {listed(operands)} {{kind = #vector.kind<{kind}>}}"
        mask = _maybe_mask(b, type.dims) if operands[2:] else None
        masked(b, mask, f"{text} : {v.type}, {operands[1].type}", [type], *operands, taint=taint)


@FAMILY.step(3)
def contract(b: Builder, v: Value[Type]) -> None:
    if not 1 <= v.type.rank <= 3 or v.type.element == "index":
        return
    kind, avoid, taint = _kind(b, v)
    roles = b.shuffled(["sum"] + [b.choice(("sum", "batch", "left", "left")) for _ in v.type.dims[1:]])
    loops = [*zip(roles, v.type.dims), *(("right", dim) for dim in b.dims(b.chance(0.6)))]
    order = b.shuffled(range(len(loops)))
    left = range(v.type.rank)
    right = b.shuffled(i for i, (role, _) in enumerate(loops) if role != "left")
    kept = b.shuffled(i for i, (role, _) in enumerate(loops) if role != "sum")
    rhs_type, type = (v.type.shaped_or_scalar(loops[i][1] for i in used) for used in (right, kept))
    space = v.type.shaped(loops[i][1] for i in order)
    if not b.fits(space) or (kind == "mul" and avoid):
        return
    wider = {"i8": "i32", "f16": "f32"}.get(type.element)
    type = type.of(wider) if wider and wider in b.options.elements and b.chance(0.3) else type
    lhs, rhs = b.clean(v, avoid), b.get(rhs_type, avoid)
    acc = b.constant(type, [0]) if b.chance(0.4) else b.get(type, avoid)
    maps = listed(affine_map(len(loops), map(order.index, used)) for used in (left, right, kept))
    iterators = listed('"reduction"' if loops[i][0] == "sum" else '"parallel"' for i in order)
    traits = f"indexing_maps = [{maps}], iterator_types = [{iterators}], kind = #vector.kind<{kind}>"
    text = f"vector.contract {{{traits}}} {lhs}, {rhs}, {acc} : {lhs.type}, {rhs.type} into {type}"
    (result,) = masked(b, _maybe_mask(b, space.dims), text, [type], lhs, rhs, acc, taint=taint)
    if b.chance(0.4):
        binary(b, "addf" if avoid else "addi", *b.shuffled((result, b.get(type, avoid))))
