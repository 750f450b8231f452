"""Terms as Bitwuzla's. Each integer gets as many bits as its bounds need, so none overflows."""

from collections.abc import Callable, Sequence
from functools import cache, reduce
from typing import Any, cast

import bitwuzla  # pyright: ignore[reportMissingModuleSource, reportMissingTypeStubs]

from vecdialect.execution.checking.proving import bitwise, integers
from vecdialect.execution.checking.proving.integers import linear, polynomial, width_of
from vecdialect.execution.checking.proving.terms import (
    Term,
    Value,
    and_,
    at_least,
    bounds,
    element,
    ite,
    not_,
    variable,
)

solver: Any = bitwuzla

_BITWISE = {bitwise.bit_and: "BV_AND", bitwise.bit_or: "BV_OR", bitwise.bit_xor: "BV_XOR"}
_RING = (polynomial, integers.multiply, bitwise.shift_left)
"""The low bits of these depend only on the low bits of their operands."""
_CONDITIONS = (not_, and_, at_least, integers.equal)


def common_width(*values: Value) -> tuple[int, bool]:
    """The bits that hold all of them, and whether they are signed."""
    lows, highs = zip(*map(bounds, values))
    return width_of(min(lows), max(highs)), min(lows) < 0


class IntegerEncoder:
    def __init__(self, terms: Sequence[Term]) -> None:
        """`terms` are all that will be encoded."""
        self._indexed = {x.args[0] for x in terms if x.op is element and Term in map(type, x.args)}
        self.manager = solver.TermManager()
        self.facts: list[Any] = []
        """What must be asserted beside the encoded terms."""
        self.sort = cache(self.manager.mk_bv_sort)
        self._bits: dict[tuple[Value, int], Any] = {}
        self._truths: dict[Term, Any] = {}
        self._unknowns: dict[object, Any] = {}

    def check(self, condition: Term, is_late: Callable[[], bool]) -> bool | None:
        """Whether it can hold; None if that is not known in time."""
        options, formula = solver.Options(), self.truth(condition)
        options.set(solver.Option.PRODUCE_MODELS, True)
        self._solver = solver.Bitwuzla(self.manager, options)
        self._solver.configure_terminator(is_late)
        self._solver.assert_formula(formula, *self.facts)
        return {solver.Result.SAT: True, solver.Result.UNSAT: False}.get(self._solver.check_sat())

    def value_of(self, value: Value) -> int:
        """Once `check` has found a way."""
        bits = int(self._solver.get_value(self.own_bits(value)).value(2), 2)
        return cast(int, integers.wrap(bits, *common_width(value)))

    def make(self, kind: str, *operands: Any, indices: Sequence[int] = ()) -> Any:
        return self.manager.mk_term(solver.Kind[kind], list(operands), list(indices))

    def prepare(self, term: Term) -> None:
        """To call this on each term in order of age keeps the recursion shallow."""
        if term.op in _CONDITIONS:
            self.truth(term)
        elif term.op not in _RING:
            self.own_bits(term)

    def truth(self, value: Value) -> Any:
        if not isinstance(value, Term):
            return self.manager.mk_true() if value else self.manager.mk_false()
        if value not in self._truths:
            self._truths[value] = self._truth(value)
        return self._truths[value]

    def _truth(self, term: Term) -> Any:
        if term.op is not_ or term.op is and_:
            return self.make("NOT" if term.op is not_ else "AND", *map(self.truth, term.args))
        if term.op is not at_least and term.op is not integers.equal:
            return self.make("EQUAL", self.bits(term, 1), self.bits(1, 1))
        lhs, rhs = term.args
        if term.op is integers.equal and rhs == 0:  # `x - y == 0` is far harder than `x == y`
            parts = linear(lhs)[1].items()
            lhs, rhs = (
                polynomial(0, *[x for t, n in parts if n * s > 0 for x in (n * s, t)]) for s in (1, -1)
            )
        width, signed = common_width(lhs, rhs)
        kind = "EQUAL" if term.op is integers.equal else "BV_SGE" if signed else "BV_UGE"
        return self.make(kind, self.bits(lhs, width), self.bits(rhs, width))

    def own_bits(self, value: Value) -> Any:
        return self.bits(value, common_width(value)[0])

    def bits(self, value: Value, width: int) -> Any:
        """The low `width` bits of its two's complement."""
        if (found := self._bits.get((value, width))) is not None:
            return found
        own, signed = common_width(value)
        if not isinstance(value, Term):
            found = self.manager.mk_bv_value(self.sort(width), format(value % (1 << width), "x"), 16)
        elif width <= own and value.op in _RING:
            found = self._in_ring(value, width)
        else:
            found = self.resized(
                self.encode(value, own) if width == own else self.bits(value, own), width, signed
            )
        self._bits[value, width] = found
        return found

    def resized(self, bits: Any, width: int, signed: bool) -> Any:
        own = bits.sort().bv_size()
        if width <= own:
            return bits if width == own else self.make("BV_EXTRACT", bits, indices=[width - 1, 0])
        return self.make("BV_SIGN_EXTEND" if signed else "BV_ZERO_EXTEND", bits, indices=[width - own])

    def _in_ring(self, term: Term, width: int) -> Any:
        if term.op is integers.multiply:
            return self.make("BV_MUL", *[self.bits(factor, width) for factor in term.args])
        if term.op is bitwise.shift_left:
            wide = max(width, common_width(term.args[1])[0])
            return self.resized(self.make("BV_SHL", *[self.bits(x, wide) for x in term.args]), width, False)
        constant, coefficients = linear(term)
        total = self.bits(constant, width)
        for part, factor in coefficients.items():
            bits = self.bits(part, width)
            bits = bits if abs(factor) == 1 else self.make("BV_MUL", bits, self.bits(abs(factor), width))
            total = self.make("BV_ADD" if factor > 0 else "BV_SUB", total, bits)
        return total

    def as_bit(self, truth: Any) -> Any:
        return self.make("ITE", truth, self.bits(1, 1), self.bits(0, 1))

    def unknown(self, name: object, operands: Sequence[Any], width: int) -> Any:
        """A function about which nothing is known."""
        if name not in self._unknowns:
            sort, domain = self.sort(width), [operand.sort() for operand in operands]
            self._unknowns[name] = self.manager.mk_const(
                self.manager.mk_fun_sort(domain, sort) if domain else sort
            )
        return self.make("APPLY", self._unknowns[name], *operands) if operands else self._unknowns[name]

    def encode(self, term: Term, width: int) -> Any:
        """Any number of bits that `resized` makes `width`."""
        op, args = term.op, term.args
        if op in _CONDITIONS:
            return self.as_bit(self.truth(term))
        if op is variable or op is element:
            # An array that is only ever read at constant indices is just so many variables.
            is_lone = args[0] not in self._indexed
            index = [] if is_lone else [self.bits(entry, 64) for entry in args[3:]]
            bits = self.unknown(args if is_lone else args[:3], index, width)
            if bounds(term) != integers.range_of(width, term.low < 0):
                kind, ends = (
                    "BV_SLE" if term.low < 0 else "BV_ULE",
                    [self.bits(x, width) for x in bounds(term)],
                )
                self.facts += self.make(kind, ends[0], bits), self.make(kind, bits, ends[1])
            return bits
        if op is ite:
            return self.make("ITE", self.truth(args[0]), self.bits(args[1], width), self.bits(args[2], width))
        if op is integers.wrap:
            return self.bits(args[0], width)
        if op in _BITWISE:
            return self.make(_BITWISE[op], *[self.bits(arg, width) for arg in args])
        wide, signed = common_width(term, *args)
        operands = [self.bits(arg, wide) for arg in args]
        if op is bitwise.minimum or op is bitwise.maximum:
            kind = f"BV_{'S' if signed else 'U'}{'LT' if op is bitwise.minimum else 'GT'}"
            return reduce(lambda a, b: self.make("ITE", self.make(kind, a, b), a, b), operands)
        if op is integers.floor_divide and isinstance(args[1], int) and args[1].bit_count() == 1:
            op, operands[1] = bitwise.shift_right, self.bits(args[1].bit_length() - 1, wide)
        if op is bitwise.shift_right:
            return self.make("BV_ASHR" if signed else "BV_SHR", *operands)
        return self._divided(op, operands[0], operands[1], signed, self.bits(0, wide))

    def _divided(self, op: Callable[..., Value], lhs: Any, rhs: Any, signed: bool, zero: Any) -> Any:
        if op is not integers.floor_divide:
            kind = "BV_UREM" if not signed else "BV_SMOD" if op is integers.modulo else "BV_SREM"
            result = self.make(kind, lhs, rhs)
        elif signed:
            truncated, rest = self.make("BV_SDIV", lhs, rhs), self.make("BV_SREM", lhs, rhs)
            unlike = self.make("BV_SLT", self.make("BV_XOR", lhs, rhs), zero)
            rounded_up = self.make("AND", unlike, self.make("DISTINCT", rest, zero))
            result = self.make("ITE", rounded_up, self.make("BV_DEC", truncated), truncated)
        else:
            result = self.make("BV_UDIV", lhs, rhs)
        return self.make("ITE", self.make("EQUAL", rhs, zero), zero, result)
