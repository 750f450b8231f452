"""Affine expressions, maps and integer sets."""

from collections.abc import Callable
from typing import TypeVar

from xdsl.ir.affine import (
    AffineConstantExpr,
    AffineConstraintExpr,
    AffineConstraintKind,
    AffineDimExpr,
    AffineExpr,
    AffineMap,
    AffineSet,
    AffineSymExpr,
)

from vecdialect.ir import affine
from vecdialect.text.scanner import Scanner

T = TypeVar("T")

Leaf = Callable[[], AffineExpr | None]

MAX_NESTING = 64
"""How deep types, attributes and parentheses may nest."""

MAX_AFFINE_OPERANDS = 200
"""How many operands one affine expression may have. xDSL hashes and compares them recursively."""

_DIVISIONS = {"floordiv": affine.floordiv, "ceildiv": affine.ceildiv, "mod": affine.mod}
_ZERO = AffineConstantExpr(0)


class AffineReader(Scanner):
    pos: int
    nesting = 0
    deepest_nesting = 0
    _affine_operands = 0

    def nested(self, read: Callable[[], T]) -> T:
        """Call `read` one level deeper."""
        self.nesting += 1
        try:
            self.reach_nesting(self.nesting)
            return read()
        finally:
            self.nesting -= 1

    def reach_nesting(self, depth: int, at: int | None = None) -> None:
        if depth > MAX_NESTING:
            self.error(f"types and attributes may nest at most {MAX_NESTING} deep", at)
        self.deepest_nesting = max(self.deepest_nesting, depth)

    def affine_map(self) -> AffineMap:
        """`(d0)[s0] -> (d0 + s0)`"""
        dims, symbols, leaf = self._affine_variables()
        self.expect("->")
        return AffineMap(dims, symbols, tuple(self.bracketed("()", lambda: self.affine_expr(leaf))))

    def integer_set(self) -> AffineSet:
        """`(d0)[s0] : (d0 - s0 >= 0)`"""
        dims, symbols, leaf = self._affine_variables()
        self.expect(":")
        constraints = self.bracketed("()", lambda: self._affine_constraint(leaf))
        return AffineSet(dims, symbols, tuple(constraints or [_against_zero(AffineConstraintKind.eq, _ZERO)]))

    def affine_expr(self, leaf: Leaf) -> AffineExpr:
        """An expression. `leaf` reads a dimension or symbol if one is next."""
        self._affine_operands = 0
        return self._affine_sum(leaf)

    def _affine_variables(self) -> tuple[int, int, Leaf]:
        variables: dict[str, AffineExpr] = {}

        def declare(make: Callable[[int], AffineExpr], first: int) -> None:
            start, name = self.pos, self.identifier()
            if name in variables:
                self.error(f"redefinition of identifier '{name}'", start)
            variables[name] = make(len(variables) - first)

        def leaf() -> AffineExpr | None:
            start, name = self.pos, self.optional_identifier()
            if name is None:
                return None
            return variables.get(name) or self.error("use of undeclared identifier", start)

        dims = len(self.bracketed("()", lambda: declare(AffineDimExpr, 0)))
        if self.at("["):
            self.bracketed("[]", lambda: declare(AffineSymExpr, dims))
        return dims, len(variables) - dims, leaf

    def _affine_constraint(self, leaf: Leaf) -> AffineConstraintExpr:
        lhs = self.affine_expr(leaf)
        relation = next((sign for sign in "><=" if self.accept(sign)), None)
        if relation is None or not self.accept("="):
            self.error("expected '== affine-expr' or '>= affine-expr' at end of affine constraint")
        rhs = self.affine_expr(leaf)
        kind = AffineConstraintKind.eq if relation == "=" else AffineConstraintKind.ge
        return _against_zero(kind, affine.sub(rhs, lhs) if relation == "<" else affine.sub(lhs, rhs))

    def _affine_sum(self, leaf: Leaf) -> AffineExpr:
        total = self._affine_product(leaf)
        while True:
            if self.accept("+"):
                total = affine.add(total, self._affine_product(leaf))
            elif not self.at("->") and self.accept("-"):
                total = affine.sub(total, self._affine_product(leaf))
            else:
                return total

    def _affine_product(self, leaf: Leaf) -> AffineExpr:
        lhs = self._affine_operand(leaf)
        while True:
            start = self.pos
            if self.accept("*"):
                rhs = self._affine_operand(leaf)
                if not affine.is_symbolic(rhs) and not affine.is_symbolic(lhs):
                    self._not_affine("at least one of the multiply operands", start)
                lhs = affine.mul(lhs, rhs)
            elif self.peek_identifier() in _DIVISIONS:
                name, rhs = self.identifier(), self._affine_operand(leaf)
                if not affine.is_symbolic(rhs):
                    self._not_affine(f"right operand of {name}", start)
                lhs = _DIVISIONS[name](lhs, rhs)
            else:
                return lhs

    def _not_affine(self, operand: str, at: int) -> None:
        self.error(f"non-affine expression: {operand} has to be either a constant or symbolic", at)

    def _affine_operand(self, leaf: Leaf) -> AffineExpr:
        start = self.pos
        if self.accept("("):
            if self.at(")"):
                self.error("no expression inside parentheses")
            inner = self.nested(lambda: self._affine_sum(leaf))
            self.expect(")")
            return inner
        self._affine_operands += 1
        if self._affine_operands > MAX_AFFINE_OPERANDS:
            self.error(f"an affine expression may have at most {MAX_AFFINE_OPERANDS} operands")
        if (value := self.optional_integer()) is not None:
            if not -(1 << 63) <= value < 1 << 63:
                self.error("constant too large for index", start)
            return AffineConstantExpr(value)
        if self.accept("-"):
            return affine.neg(self.nested(lambda: self._affine_operand(leaf)))
        return leaf() or self.expected("affine expression")


def _against_zero(kind: AffineConstraintKind, expr: AffineExpr) -> AffineConstraintExpr:
    return AffineConstraintExpr(kind, expr, _ZERO, canonicalize=False)
