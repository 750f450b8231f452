"""Rows of `i1`."""

from vecdialect.backend.llvm.values import Value, constant_vector, index
from vecdialect.backend.llvm.writer import Writer


def lanes_below(w: Writer, bound: Value, lanes: int) -> Value:
    """True in each lane whose number is less than the signed `bound`."""
    if bound.number is not None:
        return constant_vector("i1", (int(lane < bound.number) for lane in range(lanes)))
    clamped = w.intrinsic("smin", w.intrinsic("smax", bound, index(0)), index(lanes))
    return w.compare("sgt", w.splat(w.resize(clamped, "i32"), lanes), constant_vector("i32", range(lanes)))


def both(w: Writer, first: Value | None, second: Value) -> Value:
    """No mask means all lanes."""
    return second if first is None else w.binary("and", first, second)
