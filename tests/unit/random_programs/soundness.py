"""Holds the prover against testing, on right pairs of functions with a small change to one of them."""

import io
import random
from contextlib import redirect_stderr

from random_programs import mutants
from vecdialect import LocatedError, parse, to_text
from vecdialect.execution.checking.assumptions import Assumption
from vecdialect.execution.checking.equivalence import functions_of
from vecdialect.execution.checking.programs import Program
from vecdialect.execution.checking.proving.prover import Budget, Proof, prove
from vecdialect.execution.checking.random_programs.programs import generate
from vecdialect.execution.checking.testing import Effort, Tester
from vecdialect.execution.checking.verdicts import Verdict
from vecdialect.passes import pass_class
from vecdialect.passes.base import Environment
from vecdialect.semantics.core.errors import Unsupported

_BUDGET = Budget(work=30_000, seconds=0.3, float_ops=8, paths=6, lanes=1 << 12)
_EFFORT = Effort(trials=30, steps=20_000, lanes=1 << 16)
_PASSES = ("canonicalize", "canonicalize", "lower-vector")


def pair(seed):
    """Two modules: by turns from the tests of the rules and from a random program."""
    rng, originals = random.Random(seed), mutants.originals()
    texts = [rng.choice(originals) if seed % 3 else generate(seed).text]
    rewritten = parse(texts[0], allow_unregistered=True)
    try:
        with redirect_stderr(io.StringIO()):  # warnings of what is not lowered
            pass_class(rng.choice(_PASSES))().run(rewritten, Environment(()))
        texts.append(to_text(rewritten))
    except LocatedError:
        texts.append(texts[0])
    rng.shuffle(texts)  # backwards it is often wrong, by poison or undefined behaviour alone
    changed = rng.randrange(2)
    texts[changed] = mutants.changed(rng, texts[changed], rng.choice((0, 1, 1, 1)))
    return texts


def judged(seed):
    """The prover's answer, if the two can be compared, and a report if testing refutes a proof."""
    texts, assumed = pair(seed), Assumption.ORDINARY if seed % 4 == 0 else Assumption.NONE
    before, after = ([*functions_of(parse(text, allow_unregistered=True))][-1][1] for text in texts)
    if before.function_type != after.function_type:
        return None, None
    try:
        tester = Tester(program := Program(), before, after, _EFFORT, ())
        answer = prove(program, before, after, tester.inputs, _BUDGET, assumed)
        if isinstance(answer, Proof) and (found := tester.test(assumed)).verdict is Verdict.DIFFERENT:
            return answer, "\n".join([f"seed {seed} is proved, but {found}", *texts])
    except Unsupported:
        return None, None
    return answer, None
