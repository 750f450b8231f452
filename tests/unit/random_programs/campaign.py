"""Long runs of random programs: `python -m random_programs.campaign --help`, from `tests/unit`."""

import argparse
import sys
import traceback
from collections import Counter
from functools import partial

from both_engines import assert_random_program_agrees

from random_programs import mutants, native, soundness
from vecdialect import LocatedError, parse, to_text
from vecdialect.cli.pass_options import configure
from vecdialect.definition.verifier import verify
from vecdialect.dialects.func import FuncOp
from vecdialect.execution.checking.assumptions import Assumption
from vecdialect.execution.checking.equivalence import check_equivalent
from vecdialect.execution.checking.programs import Program
from vecdialect.execution.checking.random_programs.programs import generate
from vecdialect.execution.checking.rewrites import RewriteChecker
from vecdialect.execution.checking.testing import Effort, Tester
from vecdialect.execution.checking.verdicts import Finding, Verdict
from vecdialect.passes import pass_class
from vecdialect.passes.base import Environment
from vecdialect.passes.canonicalize import CanonicalizePass
from vecdialect.rewriting.rewriter import Listener
from vecdialect.rules.canonical import all_rules
from vecdialect.semantics.core.errors import Unsupported

_BATCH = 100
_EFFORT = Effort(trials=4, steps=1 << 20, lanes=1 << 20)


class Fired(Listener):
    def __init__(self):
        self.rules = Counter()

    def after(self, rewrite):
        self.rules[rewrite.rule.name] += 1


def passes():
    return {
        "canonicalize": CanonicalizePass(test_convergence=True),
        "canonicalize=fold-0d": CanonicalizePass(fold_0d=True, test_convergence=True),
        "vector-simplify": pass_class("vector-simplify")(),
    }


def lowerings():
    flags = [
        "lower-vector=target=sse",
        "lower-vector=target=avx512",
        "vector-unroll=shape=2,2",
        "vector-unroll=target=sse",
        "vector-linearize",
        "vector-transfer-opt",
        "lower-vector-contract",
        "lower-vector-contract=strategy=dot",
        "lower-vector-transfer",
        "lower-vector-mask",
        "lower-vector-multi-reduction",
        "lower-vector-multi-reduction=lowering-strategy=inner-reduction",
        "convert-vector-to-scf",
        "convert-vector-to-scf=full-unroll lower-tensors lower-scalable",
        "convert-vector-to-scf=target-rank=2 lower-tensors",
    ]
    parts = {flag: flag.partition("=") for flag in flags}
    return {flag: configure(pass_class(name), name, options) for flag, (name, _, options) in parts.items()}


def lowering_fault(text, pass_, *listeners, defined=True):
    """Like `fault`, for a pass that need not settle. Lowered code is long, so it is tested and not proved."""
    before, after = (parse(text, allow_unregistered=True) for _ in range(2))
    try:
        pass_.run(after, Environment(listeners, report=lambda _: None))
        verify(after)
    except LocatedError as error:
        return str(error)
    for old, new in zip(before.ops, after.ops):
        if isinstance(old, FuncOp) and old.body.first_block is not None:
            try:
                finding = Tester(Program(), old, new, _EFFORT, ()).test(Assumption.NONE)
            except Unsupported as error:
                finding = Finding(Verdict.UNKNOWN, str(error))
            if finding.verdict is Verdict.DIFFERENT or (defined and not finding.verdict.agrees):
                return finding.detail
    return None


def fault(text, pass_, *listeners, trials=4, defined=True):
    """What goes wrong when the pass runs on `text`, if anything. It must keep the meaning, and end."""
    before, after = (parse(text, allow_unregistered=True) for _ in range(2))
    try:
        pass_.run(after, Environment(listeners))
        verify(after)
        report = check_equivalent(before, after, trials=trials)
        if report.status == 1 or (defined and not report):
            return str(report)
        # One run of canonicalization must do. Simplifying may open up more work, but must settle too.
        for _ in range(1 if isinstance(pass_, CanonicalizePass) else 4):
            again, once = Fired(), to_text(after)
            pass_.run(after, Environment([again]))
            if to_text(after) == once:
                return None
    except LocatedError as error:
        return str(error)
    return f"no fixed point: {', '.join(again.rules)} on\n{once}"


def _rewrite(seeds, arguments):
    fired, checker, check = Fired(), RewriteChecker(), lowering_fault if arguments.lowerings else fault
    chosen = list((lowerings() if arguments.lowerings else passes()).items())
    for seed in seeds:
        text = mutants.mutant(seed) if arguments.mutants else generate(seed).text
        name, pass_ = chosen[seed // 7 % len(chosen) if arguments.mutants else seed % len(chosen)]
        try:
            listeners = [fired, checker] if arguments.mutants or arguments.each_rewrite else [fired]
            found = check(text, pass_, *listeners, defined=not arguments.mutants)
            if found and checker not in listeners:
                found = check(text, pass_, checker) or found  # this names the rule
        except Exception:
            found = traceback.format_exc()
        if found:
            yield f"seed {seed}, --{name}: {found}"
    unreached = sorted({rule.name for rule in all_rules()} - fired.rules.keys())
    print(
        f"{fired.rules.total()} rewrites; {len(unreached)} of {len(all_rules())} rules never fired:",
        *unreached,
    )


def _against_runner(seeds):
    compared = 0
    for start in range(0, len(seeds), _BATCH):
        texts = {seed: native.runnable(seed) for seed in seeds[start : start + _BATCH]}
        for seed, theirs in native.native_outputs(texts).items():
            compared += 1
            try:
                ours = native.interpreted_output(seed, texts[seed])
            except LocatedError as error:
                ours = f"{error}\n"
            if ours != theirs:
                yield f"seed {seed}: the interpreter prints\n{ours}and mlir-runner prints\n{theirs}"
    print(f"MLIR could lower {compared} of them")


def _against_jit(seeds, cpu):
    for seed in seeds:
        print(f"seed {seed}", end="\r", file=sys.stderr, flush=True)  # it stays in sight if LLVM aborts
        try:
            assert_random_program_agrees(seed, cpu)
        except Exception:
            yield f"seed {seed}: {traceback.format_exc()}"


def _against_testing(seeds):
    answers = Counter()
    for seed in seeds:
        answer, found = soundness.judged(seed)
        answers[getattr(answer, "reason", type(answer).__name__)] += 1
        if found:
            yield found
    for answer, count in answers.most_common():
        print(count, answer)


def main():
    parser = argparse.ArgumentParser(description="Look for wrong results, crashes and loops.")
    parser.add_argument("count", type=int, help="how many programs")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--each-rewrite", action="store_true", help="also check as --verify-rewrites does")
    parser.add_argument("--mutants", action="store_true", help="vary the functions in tests/mlir instead")
    parser.add_argument("--lowerings", action="store_true", help="run the lowering passes instead")
    parser.add_argument("--runner", action="store_true", help="compare the interpreter with mlir-runner-22")
    parser.add_argument("--prover", action="store_true", help="look for a proof that testing refutes")
    parser.add_argument(
        "--jit", metavar="CPU", help="compare the interpreter with native code, such as host's"
    )
    arguments = parser.parse_args()
    seeds, faults = range(arguments.first, arguments.first + arguments.count), 0
    other = _against_runner if arguments.runner else _against_testing if arguments.prover else None
    if arguments.jit:
        other = partial(_against_jit, cpu=arguments.jit)
    for found in other(seeds) if other else _rewrite(seeds, arguments):
        print(found, end="\n\n", flush=True)
        faults += 1
    print(f"{len(seeds)} programs, {faults} faults")
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())
