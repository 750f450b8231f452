"""Random programs: the interpreter agrees with MLIR's runner, and passes keep what a program does."""

import pytest
from hypothesis import given, settings, strategies
from oracles import mlir_opt, needs_mlir
from random_programs import campaign, mutants, native

from vecdialect.dialects.registry import load_dialect
from vecdialect.execution.checking.random_programs.programs import generate
from vecdialect.execution.checking.rewrites import RewriteChecker
from vecdialect.text.syntax import OutdatedOp


@pytest.mark.parametrize("name", campaign.passes())
@settings(max_examples=40)
@given(program=strategies.integers(0, 1 << 32).map(generate))
def test_a_pass_keeps_the_result_and_reaches_a_fixed_point(name, program):
    assert campaign.fault(program.text, campaign.passes()[name]) is None


@settings(max_examples=100)
@given(seed=strategies.integers(0, 1 << 20))
def test_rules_are_right_on_near_misses_of_their_tests(seed):
    text, canonicalize = mutants.mutant(seed), campaign.passes()["canonicalize=fold-0d"]
    assert campaign.fault(text, canonicalize, RewriteChecker(), defined=False) is None


def test_the_programs_hold_every_vector_op():
    text = "".join(generate(seed).text for seed in range(1500))
    names = [op.name for op in load_dialect("vector").operations if not issubclass(op, OutdatedOp)]
    assert [name for name in names if f"{name} " not in text and f"{name}\n" not in text] == []


@needs_mlir
def test_mlir_accepts_the_programs():
    assert mlir_opt("".join(generate(seed, f"f{seed}").text for seed in range(300))).stderr == ""


@pytest.mark.skipif(not native.AVAILABLE, reason="mlir-runner-22 is not installed")
@settings(max_examples=1)
@given(first=strategies.integers(0, 1 << 20))
def test_the_interpreter_agrees_with_mlir_runner(first):
    texts = {seed: native.runnable(seed) for seed in range(first, first + 30)}
    outputs = native.native_outputs(texts)
    assert len(outputs) >= 18
    for seed, output in outputs.items():
        assert native.interpreted_output(seed, texts[seed]) == output, texts[seed]
