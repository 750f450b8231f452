"""Checks an op against the fields that its class declares."""

from collections.abc import Sequence
from typing import Any, cast

from xdsl.dialects.builtin import DenseArrayBase
from xdsl.ir import Operation, Region, SSAValue

from vecdialect.definition.fields import Field
from vecdialect.definition.layout import SEGMENTS, Layout, Run
from vecdialect.definition.properties import I32_ARRAY
from vecdialect.ir.constants import ints
from vecdialect.ir.diagnostics import op_error
from vecdialect.ir.internals import operands_of, successors_of, type_of
from vecdialect.text.attribute_printer import printed

_MAX_CONFORMING = 1 << 13

# Keys are made of ids; the values keep the attributes alive, so that the ids stay theirs.
_conforming: dict[tuple[object, ...], object] = {}


def check_fields(op: Operation, layout: Layout) -> None:
    properties, results = op.properties, op.results
    if properties or layout.properties:
        _check_properties(op, layout)
    segments, types = properties.get(SEGMENTS), [*map(type_of, operands_of(op) + results)]
    key = (layout, len(results), len(successors_of(op)), id(segments), *map(id, types))
    if op.regions:
        key += (tuple(map(_has_one_block, op.regions)),)
    if key not in _conforming:
        _check_values(op, layout)
        if len(_conforming) >= _MAX_CONFORMING:
            _conforming.clear()
        _conforming[key] = segments, types


def _check_values(op: Operation, layout: Layout) -> None:
    """The numbers and types of the operands, results, regions and successors."""
    groups: dict[str, Sequence[Any]] = {}
    for run in layout.runs.values():
        items = list(run.items(op))
        if not items and not run.fields:
            continue
        start = 0
        for field, size in zip(run.fields, _checked_sizes(op, run, len(items))):
            group = groups[field.name] = items[start : start + size]
            if field.role == "region":
                _check_regions(op, field, group, start)
            elif field.role != "successor":
                _check_types(op, field, group, start)
            start += size
    for field in layout.fields.values():
        if field.like is not None:
            _check_like(op, field, groups)


def _check_properties(op: Operation, layout: Layout) -> None:
    for key, field in layout.properties.items():
        value = op.properties.get(key)
        if value is None:
            if field.count == "one":
                raise op_error(op, f"requires attribute '{key}'")
        elif field.kind is not None and not field.kind.holds(value):
            raise op_error(op, f"attribute '{key}' failed to satisfy constraint: {field.kind.summary}")
    if not layout.keys.issuperset(op.properties):
        raise op_error(op, f"has no property {min(op.properties.keys() - layout.keys)!r}")


def _checked_sizes(op: Operation, run: Run, count: int) -> Sequence[int]:
    if run.segmented:
        segments = op.properties.get(SEGMENTS)
        if segments is None or not I32_ARRAY.holds(segments):
            raise op_error(op, f"requires dense i32 array attribute '{SEGMENTS}'")
        sizes = ints(cast(DenseArrayBase, segments))
        if len(sizes) != len(run.fields) or min(sizes) < 0:
            raise op_error(op, f"'{SEGMENTS}' attribute must have {len(run.fields)} non-negative elements")
        if sum(sizes) != count:
            total = f"the total size ({sum(sizes)}) specified in attribute '{SEGMENTS}'"
            raise op_error(op, f"operand count ({count}) does not match with {total}")
    else:
        sizes = run.sizes(op)
        if count < run.fixed or sum(sizes) != count:
            wanted = f"{run.fixed} or more" if run.flexible else run.fixed
            raise op_error(op, f"expected {wanted} {run.role}s, but found {count}")
    if run.flexible:
        for field, size in zip(run.fields, sizes):
            if size != 1 and field.count != "many" and (size or field.count == "one"):
                wanted = "1 element" if field.count == "one" else "0 or 1 element"
                raise op_error(op, f"{run.role} group '{field.name}' requires {wanted}, but found {size}")
    return sizes


def _check_types(op: Operation, field: Field, values: Sequence[SSAValue], start: int) -> None:
    for index, value in enumerate(values, start):
        if not field.constraint.holds(type_of(value)):
            wanted = ("variadic of " if field.count == "many" else "") + field.constraint.summary
            raise op_error(op, f"{field.role} #{index} must be {wanted}, but got '{printed(value.type)}'")


def _has_one_block(region: Region) -> bool:
    return (block := region.first_block) is not None and block is region.last_block


def _check_regions(op: Operation, field: Field, regions: Sequence[Region], start: int) -> None:
    for index, region in enumerate(regions, start):
        if field.single_block and not _has_one_block(region):
            constraint = "failed to verify constraint: region with 1 blocks"
            raise op_error(op, f"region #{index} ('{field.name}') {constraint}")


def _check_like(op: Operation, field: Field, groups: dict[str, Sequence[SSAValue]]) -> None:
    like = field.like
    assert like is not None
    for model in groups[like.field]:
        wanted = like.transform(type_of(model)) if like.transform else type_of(model)
        for value in groups[field.name]:
            if type_of(value) is not wanted and type_of(value) != wanted:
                usual = f"failed to verify that all of {{{like.field}, {field.name}}} have same type"
                raise op_error(op, like.message or usual)
