"""`check_equivalent`: are the functions of two modules equivalent?"""

import math
from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import count, zip_longest

from xdsl.dialects.builtin import ModuleOp, StringAttr
from xdsl.ir import IRNode, Operation, SSAValue

from vecdialect.dialects.func import FuncOp
from vecdialect.dialects.registry import as_ir
from vecdialect.execution.checking.assumptions import Assumption, assumption_of
from vecdialect.execution.checking.bufferized import is_bufferized, with_one_signature
from vecdialect.execution.checking.functions import compare_functions
from vecdialect.execution.checking.programs import Program
from vecdialect.execution.checking.testing import Effort
from vecdialect.execution.checking.unchanged import UNCHANGED, Definitions
from vecdialect.execution.checking.verdicts import Finding, Report, Verdict
from vecdialect.ir.diagnostics import origin_of
from vecdialect.ir.hints import did_you_mean
from vecdialect.ir.internals import children_of
from vecdialect.ir.limits import bulk_work
from vecdialect.ir.structure import name_of, symbol_name
from vecdialect.ir.types import is_memref
from vecdialect.rewriting.rule import checked_flags
from vecdialect.text.attribute_printer import printed_symbol
from vecdialect.text.scripts import ScriptOp

MAX_STEPS = 1_000_000
"""How many ops one run of a function may take."""
MAX_INPUT_LANES = 1 << 24


def check_equivalent(
    before: Operation | str,
    after: Operation | str,
    *,
    trials: int = 200,
    seed: int = 0,
    allow: Collection[str] = (),
    assume: Collection[str] | str = (),
    timeout: float | None = None,
    functions: Collection[str] | None = None,
    skip_unchanged: bool = False,
    thorough: bool = True,
) -> Report:
    """Check that each function in `after` does what the one of its name in `before` does.

    Results, memory, output and calls to functions without a body all count. `after` may give any value for
    poison, and do anything where `before` is undefined. The report is true if all functions agree.

    Args:
        before: A module, a function, or MLIR text.
        after: Likewise.
        trials: On how many inputs to test a function that cannot be proved.
        seed: Picks those inputs.
        allow: Fast-math flags to take every float op in `before` to have, or `flush`.
        assume: Inputs to leave out: `no-poison`, `no-alias`, `in-range`, or `ordinary` for all three.
        timeout: How many seconds each function may take.
        functions: The names of those to compare, as in the report. All else is then ignored.
        skip_unchanged: Whether a function agrees without being run if it, and all it refers to, is the same.
        thorough: Whether the prover may take seconds over a function, and not a fraction of one.
    """
    if trials < 1:
        raise ValueError("trials must be at least 1")
    if timeout is not None and not timeout > 0:
        raise ValueError("timeout must be above 0")
    effort = Effort(
        trials, MAX_STEPS, MAX_INPUT_LANES, seed, timeout or math.inf, goes_large=True, is_thorough=thorough
    )
    program, allow, assumed = Program(), checked_flags(allow), assumption_of(assume)
    with bulk_work():
        roots = (
            as_ir(before, "<before>", allow_unregistered=True),
            as_ir(after, "<after>", allow_unregistered=True),
        )
        old, new = (dict(functions_of(root)) for root in roots)
        # A private function may have been inlined or have been dead; its callers show whether that was right.
        names = [name for name, function in old.items() if name in new or _is_public(function)]
        if functions is not None:
            names = _chosen([functions] if isinstance(functions, str) else functions, old)
        old_text, new_text = map(Definitions, roots)

        def finding(name: str) -> Finding:
            if skip_unchanged and name in new and old_text.closure(old[name]) == new_text.closure(new[name]):
                return UNCHANGED
            return _compare(program, old[name], new.get(name), effort, allow, assumed)

        findings = {name: replace(finding(name), origin=origin_of(old[name])) for name in names}
        return Report(findings, _other_change(*roots) if functions is None else None)


def _chosen(wanted: Collection[str], known: Collection[str]) -> list[str]:
    names = [name.removeprefix("@") for name in wanted]
    for name in names:
        if name not in known:
            raise ValueError(
                f"the first module has no function {name!r} with a body{did_you_mean(name, known)}"
            )
    return [name for name in known if name in names]


def functions_of(root: Operation, prefix: str = "") -> Iterator[tuple[str, FuncOp]]:
    """Those with a body, under the names that a report gives them."""
    if isinstance(root, FuncOp):
        if root.body.first_block is not None:
            yield prefix + printed_symbol(root.sym_name.data)[1:], root
        return
    unnamed = count(1)
    for op in children_of(root):
        if isinstance(op, FuncOp):
            yield from functions_of(op, prefix)
        elif isinstance(op, ModuleOp) and not _is_script(op):
            name = f"<{next(unnamed)}>" if (own := symbol_name(op)) is None else printed_symbol(own)[1:]
            yield from functions_of(op, f"{prefix}{name}::@")


def _is_public(op: Operation) -> bool:
    return op.get_attr_or_prop("sym_visibility") != StringAttr("private")


def _is_script(op: Operation) -> bool:
    """A transform script says how to compile the program, and is no part of it."""
    if isinstance(op, ModuleOp):
        return all(map(_is_script, children_of(op)))
    return isinstance(op, ScriptOp)


def _others(root: Operation) -> Iterator[Operation]:
    """The ops outside functions, but for the private symbols, which count only through their users."""
    for op in children_of(root) if isinstance(root, ModuleOp) else ():
        if isinstance(op, ModuleOp):
            yield from _others(op)
        elif not isinstance(op, FuncOp) and _is_public(op) and not _is_script(op):
            yield op


def _other_change(before: Operation, after: Operation) -> str | None:
    pairs: dict[IRNode | SSAValue, IRNode | SSAValue] = {}
    for old, new in zip_longest(_others(before), _others(after)):
        # xDSL asks that the blocks around two ops be paired.
        pairs |= {old.parent: new.parent} if old and new and old.parent and new.parent else {}
        if not (old and new and old.is_structurally_equivalent(new, pairs)):
            return (
                f"{_place(op := old or new)}{name_of(op)!r} has changed, and only 'func.func' can be compared"
            )
    return None


def _place(op: Operation) -> str:
    return f"{origin}: " if (origin := origin_of(op)) else ""


def _compare(
    program: Program,
    before: FuncOp,
    after: FuncOp | None,
    effort: Effort,
    allow: Collection[str],
    assumed: Assumption,
) -> Finding:
    if after is None:
        return Finding(Verdict.UNKNOWN, "the second module has no function of this name with a body")
    if is_bufferized(before.function_type, after.function_type):
        inputs = after.function_type.inputs.data
        if inputs != before.function_type.inputs.data and sum(map(is_memref, inputs)) > 1:
            assumed |= Assumption.NO_ALIAS
        before, after = with_one_signature(before, after)
    opaque = tuple(sorted({name_of(op) for op in program.summary(before, after).unregistered}))
    return replace(compare_functions(program, before, after, effort, allow, assumed), opaque=opaque)
