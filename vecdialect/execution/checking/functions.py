"""Compares two functions: by proof where there is one, else by testing."""

from collections.abc import Collection
from dataclasses import replace

from vecdialect.dialects.func import FuncOp
from vecdialect.execution.checking.assumptions import Assumption
from vecdialect.execution.checking.programs import Program
from vecdialect.execution.checking.proof import numbered_inputs, only_moves_lanes
from vecdialect.execution.checking.runs import reason
from vecdialect.execution.checking.testing import Effort, Tester
from vecdialect.execution.checking.verdicts import Finding, Verdict
from vecdialect.semantics.core.errors import UndefinedBehaviour, Unsupported
from vecdialect.semantics.core.values import using_vscale
from vecdialect.text.attribute_printer import printed


def compare_functions(
    program: Program,
    before: FuncOp,
    after: FuncOp,
    effort: Effort,
    allowed: Collection[str],
    assumed: Assumption = Assumption.NONE,
) -> Finding:
    """Compare as if every op in `before` had the `allowed` fast-math flags."""
    if before.function_type != after.function_type:
        old, new = printed(before.function_type), printed(after.function_type)
        return Finding(Verdict.UNKNOWN, f"its type has changed from {old} to {new}")
    try:
        return _on_plainest_inputs(Tester(program, before, after, effort, allowed), assumed)
    except Unsupported as error:
        return Finding(Verdict.UNKNOWN, reason(error))


def _on_plainest_inputs(tester: Tester, assumed: Assumption) -> Finding:
    """While a counterexample is one that an assumption would leave out, look for one that it would not."""
    finding = replace(_decide(tester, assumed), assumed=assumed)
    stronger = assumed
    while finding.needs & ~stronger:
        stronger |= finding.needs
        try:
            other = _decide(tester, stronger)
        except Unsupported:
            break
        if other.verdict is not Verdict.DIFFERENT:
            return replace(finding, otherwise=replace(other, assumed=stronger))
        finding = replace(other, assumed=assumed)
    return finding


def _decide(tester: Tester, assumed: Assumption) -> Finding:
    """A proof, a counterexample, or what testing finds, on the inputs that `assumed` leaves."""
    is_closed = not tester.inputs.is_scalable and not tester.inputs.variables
    if not (is_closed and only_moves_lanes(tester.before) and only_moves_lanes(tester.after)):
        return replace(tester.test(assumed), unproved="it does more than move lanes")
    proof = _prove(tester)
    if proof.verdict is not Verdict.DIFFERENT:
        return proof
    tested = tester.test(assumed)  # lane numbers make poor floats, so look for a plainer counterexample
    return tested if tested.verdict is Verdict.DIFFERENT else proof


def _prove(tester: Tester) -> Finding:
    with using_vscale(1):
        for values in numbered_inputs(tester.types, tester.effort.lanes):
            try:
                if (counterexample := tester.replay(values)) is not None:
                    return counterexample
            except UndefinedBehaviour as error:
                return Finding(Verdict.UNKNOWN, f"it is undefined on every input: {reason(error)}")
    return Finding(
        Verdict.PROVED, "by numbering the lanes" if tester.types else "by running it: it has no inputs"
    )
