"""Runs a function that is too long for the interpreter in native code.

Native code knows no poison and misses some undefined behaviour, so it cannot show that an input is a fair one
to compare on. It cannot be interrupted either, so each loop is made to spend fuel, and now and then to look
at the clock.
"""

from collections.abc import Sequence
from time import monotonic, time
from typing import Any, cast

from xdsl.dialects.builtin import ModuleOp, StringAttr, i64
from xdsl.ir import Block, Operation

from vecdialect.backend.jit import jit
from vecdialect.definition.traits import Loop
from vecdialect.dialects.func import CallOp, FuncOp
from vecdialect.dialects.registry import as_ir
from vecdialect.execution.checking.context import copy_of
from vecdialect.execution.checking.counterexamples import contents
from vecdialect.execution.checking.machines import CheckingMachine, OutOfTime
from vecdialect.execution.checking.programs import Program
from vecdialect.execution.interpreter.arguments import to_value
from vecdialect.execution.interpreter.machine import OutOfSteps
from vecdialect.ir.diagnostics import LocatedError
from vecdialect.ir.internals import blocks_in, link, ops_in, walk
from vecdialect.ir.structure import symbol_name
from vecdialect.ir.types import is_vector, lane_count
from vecdialect.ops.print import PrintOp
from vecdialect.rewriting.numbers import number
from vecdialect.semantics.core.buffers import RuntimeValue
from vecdialect.semantics.core.errors import TooLarge, UndefinedBehaviour, Unsupported

MAX_NATIVE_STEPS = 1 << 31
_LANES_PER_STEP = 16
_STEPS_BETWEEN_CLOCKS = 1 << 20
_ENTRY, _SPEND, _REFUEL, _CLOCK = "check.entry", "check.spend", "check.refuel", "rtclock"
_FUEL = f"""
memref.global "private" @check.fuel : memref<i64> = dense<0>
memref.global "private" @check.deadline : memref<f64> = dense<0.0>
func.func private @{_CLOCK}() -> f64
func.func @{_REFUEL}(%new: i64, %until: f64) -> i64 {{
  %deadline = memref.get_global @check.deadline : memref<f64>
  memref.store %until, %deadline[] : memref<f64>
  %fuel = memref.get_global @check.fuel : memref<i64>
  %old = memref.load %fuel[] : memref<i64>
  memref.store %new, %fuel[] : memref<i64>
  return %old : i64
}}
func.func private @{_SPEND}(%cost: i64) {{
  %fuel = memref.get_global @check.fuel : memref<i64>
  %old = memref.load %fuel[] : memref<i64>
  %new = arith.subi %old, %cost : i64
  memref.store %new, %fuel[] : memref<i64>
  %changed = arith.xori %old, %new : i64
  %period = arith.constant {_STEPS_BETWEEN_CLOCKS} : i64
  %is_due = arith.cmpi uge, %changed, %period : i64
  scf.if %is_due {{
    %enough = arith.cmpi sge, %old, %cost : i64
    cf.assert %enough, "out of fuel"
    %deadline = memref.get_global @check.deadline : memref<f64>
    %until = memref.load %deadline[] : memref<f64>
    %now = func.call @{_CLOCK}() : () -> f64
    %in_time = arith.cmpf ole, %now, %until : f64
    cf.assert %in_time, "out of time"
  }}
  return
}}"""


class NativeMachine(CheckingMachine):
    """Calls one function. It takes no poison, and a memref that it returns is a copy."""

    def __init__(self, program: Program, function: FuncOp) -> None:
        """Raises `Unsupported` if the function cannot be compiled."""
        super().__init__()
        self._results = function.function_type.outputs.data
        if PrintOp in program.summary(function).kinds:
            raise Unsupported("it prints")
        if _CLOCK in map(symbol_name, program.callees(function)):
            raise Unsupported("it reads the clock")
        try:
            compiled = jit(_with_fuel(program, function), threads=1)
            self._entry, self._refuel = compiled[_ENTRY], compiled[_REFUEL]
        except LocatedError as error:
            raise Unsupported(error.message) from None

    def call(self, function: Operation, arguments: Sequence[RuntimeValue]) -> tuple[Any, ...]:
        if monotonic() > self.deadline:
            raise OutOfTime
        self._refuel(MAX_NATIVE_STEPS, time() + self.deadline - monotonic())
        try:
            returned = self._entry(*(contents(value).data for value in arguments))
        except UndefinedBehaviour:
            if self._refuel(0, 0.0) < 0:
                raise OutOfSteps(f"the run takes more than {MAX_NATIVE_STEPS} ops in native code") from None
            if monotonic() > self.deadline:
                raise OutOfTime from None
            raise
        except (TypeError, ValueError) as error:
            raise TooLarge(f"it is too long for the interpreter, and in native code {error}") from None
        results = [returned] if len(self._results) == 1 else returned or ()
        return tuple(to_value(value, type, shared=False) for value, type in zip(results, self._results))


def _with_fuel(program: Program, function: FuncOp) -> ModuleOp:
    """The function and what it uses. One without a body is left out, so that a call to it is refused."""
    module = cast(ModuleOp, as_ir(_FUEL))
    entry = copy_of(function, {})
    entry.properties |= {"sym_name": StringAttr(_ENTRY), "sym_visibility": StringAttr("public")}
    callees = [callee for callee in program.callees(function) if callee.regions[0].first_block]
    globals = dict.fromkeys(program.symbols.lookup(op, op.name_) for op in program.summary(function).globals)
    for copy in (entry, *(copy_of(op, {}) for op in (*callees, *globals) if op is not None)):
        for op in list(walk(copy)):
            for region in op.regions:
                blocks = blocks_in(region)
                for block in blocks if op is copy or op.has_trait(Loop) else blocks[1:]:
                    _spend_fuel(block)
        link(copy, module.body.block)
    return module


def _spend_fuel(block: Block) -> None:
    ops = ops_in(block)
    lanes = sum(lane_count(value.type) for op in ops for value in op.results if is_vector(value.type))
    cost = number(len(ops) + lanes // _LANES_PER_STEP, i64)
    for op in (cast(Operation, cost.owner), CallOp(_SPEND, [cost], [])):
        link(op, block, ops[0])
