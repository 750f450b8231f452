import operator

import numpy as np

from vecdialect.definition.shaped import is_any_tensor
from vecdialect.dialects.arith.comparison import CmpfOp, CmpiOp, SelectOp
from vecdialect.ir.types import element_of
from vecdialect.semantics.core.buffers import RuntimeValue
from vecdialect.semantics.core.errors import UndefinedBehaviour
from vecdialect.semantics.core.operands import Signed, defined
from vecdialect.semantics.core.scalars import Array, unsigned
from vecdialect.semantics.core.symbolic import Symbolic
from vecdialect.semantics.core.table import lanewise, semantics
from vecdialect.semantics.core.values import Lanes, choose, poison_where


@lanewise
def cmpi(op: CmpiOp, lhs: Signed, rhs: Signed) -> Array:
    relation = op.relation
    if relation[0] == "u":
        lhs, rhs = unsigned(lhs, element_of(op.lhs.type)), unsigned(rhs, element_of(op.lhs.type))
    return getattr(operator, relation[-2:])(lhs, rhs)


@lanewise
def cmpf(op: CmpfOp, lhs: Array, rhs: Array) -> Array:
    """With a NaN, a relation that starts with `o` is false, and one that starts with `u` is true."""
    relation = op.relation
    if relation in ("true", "false"):
        return np.full(np.broadcast_shapes(lhs.shape, rhs.shape), relation == "true")
    if relation in ("oeq", "olt", "ole", "ogt", "oge", "une"):  # as in NumPy
        return getattr(operator, relation[1:])(lhs, rhs)
    unordered = np.isnan(lhs) | np.isnan(rhs)
    if relation in ("ord", "uno"):
        return unordered == (relation == "uno")
    holds = getattr(operator, relation[1:])(lhs, rhs)
    return holds | unordered if relation[0] == "u" else holds & ~unordered


@semantics
def select(op: SelectOp, cond: Lanes, lhs: RuntimeValue, rhs: RuntimeValue) -> RuntimeValue:
    if not isinstance(lhs, Lanes) or not isinstance(rhs, Lanes):
        return lhs if defined(cond, "the condition") else rhs
    if not cond.data.ndim and (not isinstance(cond.data, Symbolic) or is_any_tensor(op.lhs.type)):
        chosen = lhs if cond.data else rhs
    elif not is_any_tensor(op.cond.type) or cond.data.shape == lhs.data.shape == rhs.data.shape:
        chosen = choose(cond.data, lhs, rhs)
    else:
        raise UndefinedBehaviour("the operands differ in shape")
    return chosen if cond.poison is None else poison_where(chosen.data, chosen.poison, cond.poison)
