"""Rules, the driver that applies them, and the builder of what they return."""

from vecdialect.ir.types import dims_of, element_of, shape_of, vector_of
from vecdialect.rewriting.guard import constant_of, integer_of, producer
from vecdialect.rewriting.rewriter import Rewriter
from vecdialect.rewriting.rule import ERASE, Rewritten, Rule, rule

__all__ = [
    "ERASE",
    "Rewriter",
    "Rewritten",
    "Rule",
    "constant_of",
    "dims_of",
    "element_of",
    "integer_of",
    "producer",
    "rule",
    "shape_of",
    "vector_of",
]
