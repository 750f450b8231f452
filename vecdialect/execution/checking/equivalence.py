"""`check_equivalent`: do the functions of two modules mean the same?"""

from collections.abc import Iterator

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation

from vecdialect.companions.func import FuncOp
from vecdialect.dialects import adopt, new_context, read_verified
from vecdialect.execution.checking.functions import Effort, compare_functions
from vecdialect.execution.checking.latitude import reachable_ops
from vecdialect.execution.checking.verdicts import Finding, Report, Verdict
from vecdialect.ir.diagnostics import origin_of
from vecdialect.ir.internals import children_of
from vecdialect.ir.limits import bulk_work
from vecdialect.ir.structure import name_of, structure_of, symbol_name

MAX_STEPS = 1_000_000
"""How many ops one run of a function may take."""
MAX_INPUT_LANES = 1 << 24


def check_equivalent(
    before: Operation | str, after: Operation | str, *, trials: int = 200, seed: int = 0
) -> Report:
    """Check that each function in `after` does what the one of its name in `before` does.

    Results, memory, output and calls to functions without a body all count. `after` may give any value for
    poison, and do anything where `before` is undefined. The report is true if all functions agree.

    Args:
        before: A module, a function, or MLIR text.
        after: Likewise.
        trials: On how many inputs to test a function that cannot be proved.
        seed: Picks those inputs.
    """
    if trials < 1:
        raise ValueError("trials must be at least 1")
    effort = Effort(trials, MAX_STEPS, MAX_INPUT_LANES, seed)
    with bulk_work():
        old, new = dict(_functions(_as_ir(before, "<before>"))), dict(_functions(_as_ir(after, "<after>")))
        # A private function may have been inlined or have been dead; its callers show whether that was right.
        names = [name for name, function in old.items() if name in new or _is_public(function)]
        return Report({name: _compare(old[name], new.get(name), effort) for name in names})


def _as_ir(program: Operation | str, name: str) -> Operation:
    if isinstance(program, str):
        return read_verified(program, name, new_context(allow_unregistered=True))
    adopt(program)
    return program


def _functions(root: Operation, prefix: str = "") -> Iterator[tuple[str, FuncOp]]:
    if isinstance(root, FuncOp):
        if root.body.first_block is not None:
            yield prefix + root.sym_name.data, root
        return
    unnamed = 0
    for op in children_of(root):
        unnamed += isinstance(op, ModuleOp) and symbol_name(op) is None
        yield from _functions(
            op, prefix if isinstance(op, FuncOp) else f"{prefix}{symbol_name(op) or unnamed}::"
        )


def _is_public(function: FuncOp) -> bool:
    return function.sym_visibility is None or function.sym_visibility.data == "public"


def _compare(before: FuncOp, after: FuncOp | None, effort: Effort) -> Finding:
    if after is None:
        return Finding(Verdict.UNKNOWN, "the second module has no function of this name with a body")
    for op in (*reachable_ops(before), *reachable_ops(after)):
        if structure_of(type(op)).unregistered:
            origin = origin_of(op)
            return Finding(
                Verdict.UNKNOWN, f"{f'{origin}: ' if origin else ''}{name_of(op)!r} has no known meaning"
            )
    return compare_functions(before, after, effort)
