"""The faults of MLIR 22 that the docs list are real, and need no odd input."""

import re
from pathlib import Path

import pytest
from oracles import mlir_opt, needs_mlir

from vecdialect import check_equivalent

PIECES = Path(__file__).with_name("mlir_faults.mlir").read_text().split("// -----")
FAULTS = {re.search(r"func @(\w+)", piece)[1]: piece for piece in PIECES}
SCRIPT = """module attributes {{transform.with_named_sequence}} {{
  transform.named_sequence @__transform_main(%root: !transform.any_op {{transform.readonly}}) {{
    %f = transform.structured.match ops{{["func.func"]}} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %f {{ transform.apply_patterns.vector.{} }} : !transform.any_op
    transform.yield
  }}
}}"""


@needs_mlir
@pytest.mark.parametrize("name", FAULTS)
def test_mlir_gets_it_wrong(name):
    before = FAULTS[name]
    kind, which = re.search(r"// (pass|patterns): (.*)", before).groups()
    if kind == "pass":
        done = mlir_opt(before, which)
    else:
        done = mlir_opt(before + SCRIPT.format(which), "--transform-interpreter")
    assert done.returncode == 0, done.stderr
    assert check_equivalent(before, done.stdout, assume="ordinary").status == 1


def test_the_docs_list_each():
    page = (Path(__file__).parents[4] / "docs/differences.md").read_text()
    assert sorted(re.findall(r"\| `@(\w+)` \|", page)) == sorted(FAULTS)
