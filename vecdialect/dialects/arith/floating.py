"""Floating-point arithmetic."""

from xdsl.dialects import arith as stock
from xdsl.irdl import traits_def
from xdsl.traits import Commutative, Pure

from vecdialect.definition.elementwise import FloatBinary, FloatUnary

_COMMUTATIVE = traits_def(Pure(), Commutative())


class NegfOp(FloatUnary, stock.NegfOp):
    name = "arith.negf"


class AddfOp(FloatBinary, stock.AddfOp):
    name = "arith.addf"
    traits = _COMMUTATIVE


class SubfOp(FloatBinary, stock.SubfOp):
    name = "arith.subf"


class MulfOp(FloatBinary, stock.MulfOp):
    name = "arith.mulf"
    traits = _COMMUTATIVE


class DivfOp(FloatBinary, stock.DivfOp):
    name = "arith.divf"


class RemfOp(FloatBinary):
    name = "arith.remf"


class MaximumfOp(FloatBinary, stock.MaximumfOp):
    name = "arith.maximumf"
    traits = _COMMUTATIVE


class MinimumfOp(FloatBinary, stock.MinimumfOp):
    name = "arith.minimumf"
    traits = _COMMUTATIVE


class MaxnumfOp(FloatBinary, stock.MaxnumfOp):
    name = "arith.maxnumf"
    traits = _COMMUTATIVE


class MinnumfOp(FloatBinary, stock.MinnumfOp):
    name = "arith.minnumf"
    traits = _COMMUTATIVE
