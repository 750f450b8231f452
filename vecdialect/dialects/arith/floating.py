"""Floating-point arithmetic."""

from xdsl.dialects import arith as stock
from xdsl.irdl import traits_def
from xdsl.traits import Commutative, Pure

from vecdialect.definition.elementwise import FloatBinary, FloatUnary
from vecdialect.definition.traits import Arithmetic, EitherZero, ExposesZeroSign, Rational, Sum


class BasicFloatBinary(FloatBinary):
    """The base of arith's own, as opposed to the functions of `math`."""


class NegfOp(FloatUnary, stock.NegfOp):
    name = "arith.negf"
    traits = traits_def(Pure(), Rational())


class AddfOp(BasicFloatBinary, stock.AddfOp):
    name = "arith.addf"
    traits = traits_def(Pure(), Commutative(), Sum(), Rational())


class SubfOp(BasicFloatBinary, stock.SubfOp):
    name = "arith.subf"
    traits = traits_def(Pure(), Sum(), Rational())


class MulfOp(BasicFloatBinary, stock.MulfOp):
    name = "arith.mulf"
    traits = traits_def(Pure(), Commutative(), Arithmetic(), Rational())


class DivfOp(BasicFloatBinary, stock.DivfOp):
    name = "arith.divf"
    traits = traits_def(Pure(), Arithmetic(), Rational(), ExposesZeroSign())


class RemfOp(BasicFloatBinary):
    name = "arith.remf"


class MaximumfOp(BasicFloatBinary, stock.MaximumfOp):
    name = "arith.maximumf"
    traits = traits_def(Pure(), Commutative(), Arithmetic())


class MinimumfOp(BasicFloatBinary, stock.MinimumfOp):
    name = "arith.minimumf"
    traits = traits_def(Pure(), Commutative(), Arithmetic())


class MaxnumfOp(BasicFloatBinary, stock.MaxnumfOp):
    name = "arith.maxnumf"
    traits = traits_def(Pure(), Commutative(), EitherZero())


class MinnumfOp(BasicFloatBinary, stock.MinnumfOp):
    name = "arith.minnumf"
    traits = traits_def(Pure(), Commutative(), EitherZero())
