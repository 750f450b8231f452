"""Decides along which loop of a structured op the lanes run, and how large a tile is."""

from dataclasses import dataclass
from functools import cached_property

from xdsl.dialects.builtin import IndexType, bf16, f16, f32, f64, i1, i8, i16, i32, i64
from xdsl.ir import Attribute, SSAValue
from xdsl.ir.affine import AffineDimExpr, AffineExpr

from vecdialect.definition.elementwise import Elementwise
from vecdialect.definition.shaped import is_ranked
from vecdialect.definition.traits import Approximate, UnorderedSum
from vecdialect.dialects import arith, linalg
from vecdialect.ir.affine_sums import ONE, Terms, terms_of
from vecdialect.ir.internals import defining_op, ops_in, users_of
from vecdialect.ir.layouts import has_identity_layout, strides_and_offset
from vecdialect.ir.storage import storage_bytes
from vecdialect.ir.structure import trait_of
from vecdialect.ir.target import CACHE_LINE, Target
from vecdialect.ir.types import DYNAMIC, element_of, is_float, is_memref
from vecdialect.ops import Kind
from vecdialect.rewriting.numbers import kind_of

_STORED: set[Attribute] = {i8, i16, i32, i64, IndexType(), f16, bf16, f32, f64}
COMPUTED = _STORED | {i1}
_LEAST_LANES = 4
_LONGEST_STEP = 4
"""Lanes that lie further apart are not worth loading along with those between them."""
_COLLIDING_BYTES = 1024
"""Rows that lie a multiple of this apart evict each other, so a transposed tile uses whole cache lines."""


@dataclass(frozen=True, eq=False)
class Access:
    """An operand, and each of its subscripts as a sum."""

    operand: SSAValue
    subscripts: list[Terms]

    def follows(self, loop: int) -> bool:
        return any(terms.get(AffineDimExpr(loop)) for terms in self.subscripts)

    def step(self, loop: int) -> int | None:
        """How many elements a trip of `loop` moves on, if that is few enough for a vector load."""
        if not self.follows(loop):
            return 0
        *outer, last = (terms.get(AffineDimExpr(loop), 0) for terms in self.subscripts)
        return last if not any(outer) and 0 < last <= _LONGEST_STEP else None

    @property
    def loops(self) -> list[int] | None:
        """Those that its dimensions follow, if each simply follows another one."""
        loops = [_loop_of(terms) for terms in self.subscripts]
        distinct = list(dict.fromkeys(loop for loop in loops if loop is not None))
        return distinct if distinct == loops else None


def _loop_of(terms: Terms) -> int | None:
    term, *others = terms
    return term.position if isinstance(term, AffineDimExpr) and terms[term] == 1 and not others else None


@dataclass(frozen=True)
class Plan:
    """A tile is `rows` vectors, one for each of as many trips of the loop `across`."""

    along: int
    lanes: int
    across: int | None = None
    rows: int = 1


class Nest:
    """The loops of an op that has one output, which the parallel ones cover."""

    def __init__(self, op: linalg.Structured, target: Target) -> None:
        self.op, self.target, self.trips = op, target, op.trip_counts()
        self.accesses = [
            Access(operand, list(map(terms_of, map_.results))) for operand, map_ in zip(op.operands, op.maps)
        ]
        *self.body, self.terminator = ops_in(op.body.block)
        *arguments, self.accumulator = op.body.block.args
        self.inputs = {arg: access for arg, access in zip(arguments, self.accesses) if users_of(arg)}
        self.output = self.accesses[-1]
        self.parallel = self.output.loops or []
        self.reductions = [loop for loop in sorted(self.trips) if loop not in self.parallel]

    def is_regular(self) -> bool:
        terms = [term for access in self.accesses for terms in access.subscripts for term in terms]
        return (
            len(self.op.outputs) == 1
            and self.output.loops is not None
            and all(map(_is_linear, terms))
            and all(map(_has_dense_rows, self.op.operand_types))
            and all(isinstance(op, Elementwise | arith.ConstantOp | linalg.IndexOp) for op in self.body)
            and self._scalars <= COMPUTED
        )

    @cached_property
    def _scalars(self) -> set[Attribute]:
        ops = (*self.body, self.terminator)
        return {type for op in ops for type in (*op.operand_types, *op.result_types)}

    @cached_property
    def lanes(self) -> int:
        """In a register of its widest scalars."""
        return min(map(self.target.lanes, self._scalars))

    @cached_property
    def update(self) -> tuple[Kind, SSAValue] | None:
        """The kind and the term, if the body gives `accumulator <kind> term` and may do so in any order."""
        (result,) = self.terminator.operands
        op = defining_op(result)
        if op is None or op not in self.body or (kind := kind_of(op)) is None:
            return None
        if not (self.accumulator in op.operands and self.accumulator.has_one_use() and result.has_one_use()):
            return None
        trait = trait_of(type(self.op), UnorderedSum)
        is_unordered = kind is Kind.ADD and trait is not None and trait.applies_to(self.op)
        if is_float(result.type) and kind in (Kind.ADD, Kind.MUL) and not is_unordered:
            return None
        return kind, next(value for value in op.operands if value is not self.accumulator)

    def strided(self, loop: int) -> list[Access]:
        """The inputs that no vector load can read along `loop`."""
        return [access for access in self.inputs.values() if access.step(loop) is None]

    def is_long(self, loop: int) -> bool:
        return self.trips[loop] == DYNAMIC or self.trips[loop] >= _LEAST_LANES

    def worth_merging(self) -> bool:
        """Whether the output's rows fill no register, and all operands can be read across their ends."""
        loops = self.parallel[-2:]
        if len(loops) < 2 or not 1 < self.trips[loops[1]] < self.lanes:
            return False

        def allows(access: Access) -> bool:
            followed, type = list(filter(access.follows, loops)), access.operand.type
            outer = len(access.subscripts) - len(followed)
            ahead = Access(access.operand, access.subscripts[:outer])
            if list(map(_loop_of, access.subscripts[outer:])) != followed or any(map(ahead.follows, loops)):
                return False
            if len(followed) == 1:  # it takes a copy, which must be read more than once
                return outer < len(self.trips) - 2
            return not followed or not is_memref(type) or has_identity_layout(type)

        return all(map(allows, self.accesses)) and not any(isinstance(op, linalg.IndexOp) for op in self.body)

    def worth_transposing(self) -> Access | None:
        """An input, such as a filter, that is read many times, and alone lies across the output's rows."""
        if not self.parallel or not self.reductions or not self.is_long(self.parallel[-1]):
            return None
        strided = self.strided(self.parallel[-1])
        if len(strided) != 1 or (loops := strided[0].loops) is None:
            return None
        return (
            strided[0] if any(self.trips[loop] != 1 for loop in self.parallel if loop not in loops) else None
        )

    def plan(self) -> Plan | None:
        """Along the output's rows, or else along a reduction, or else with a transpose of each tile."""
        lanes = self.lanes
        along = next((loop for loop in self.parallel[-1:] if self.is_long(loop)), None)
        if along is not None and not self.strided(along):
            return (
                self._register_tile(along, lanes)
                if self.reductions
                else Plan(along, self._unrolling(along) * lanes)
            )
        for loop in reversed(self.reductions if self.update else ()):
            if self.is_long(loop) and not self.strided(loop):
                return Plan(loop, 4 * lanes)
        if along is None or self.reductions:
            return None
        size = storage_bytes(element_of(self.output.operand.type))
        collides = self.trips[along] != DYNAMIC and self.trips[along] * size % _COLLIDING_BYTES == 0
        side = min(16, (CACHE_LINE if collides else CACHE_LINE // 2) // size)
        rows = [
            loop for loop in self.parallel if all(access.step(loop) == 1 for access in self.strided(along))
        ]
        return Plan(along, side, rows[0], side) if rows else None

    def _unrolling(self, along: int) -> int:
        """A math function is a long chain of ops. A dynamic size would pay for more chains in its tail."""
        has_chains = any(trait_of(type(op), Approximate) for op in self.body)
        return self.target.registers // 8 if has_chains and self.trips[along] != DYNAMIC else 2

    def _register_tile(self, along: int, lanes: int) -> Plan:
        """It has enough accumulators to hide their latency, and its rows share the vectors that they load."""
        loaded = [access for access in self.inputs.values() if access.follows(along)]
        others = [loop for loop in reversed(self.parallel) if loop != along and self.trips[loop] != 1]
        if not others:
            return Plan(along, 8 * lanes)
        across = min(others, key=lambda loop: sum(access.follows(loop) for access in loaded))
        return Plan(along, 2 * lanes, across, self.target.registers // 4)


def _is_linear(term: AffineExpr) -> bool:
    return isinstance(term, AffineDimExpr) or term == ONE


def _has_dense_rows(type: Attribute) -> bool:
    if is_memref(type) and (
        (layout := strides_and_offset(type)) is None or list(layout[0][-1:]) not in ([], [1])
    ):
        return False
    return not is_ranked(type) or element_of(type) in _STORED
