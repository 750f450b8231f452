import subprocess
import sys
from pathlib import Path

import pytest
from xdsl.builder import ImplicitBuilder
from xdsl.context import Context
from xdsl.dialects import arith, func, get_all_dialects, vector
from xdsl.dialects.builtin import DenseIntOrFPElementsAttr, ModuleOp, VectorType, f32
from xdsl.parser import Parser
from xdsl.passes import PassPipeline
from xdsl.transforms.canonicalize import CanonicalizePass as StockCanonicalizePass

import vecdialect
from vecdialect.ops import ExtractOp
from vecdialect.passes import CanonicalizePass, pass_class, pass_flags
from vecdialect.plugin import UNIVERSE

TEXT = """func.func @f(%s: f32) -> f32 {
  %v = vector.broadcast %s : f32 to vector<4xf32>
  %r = vector.extract %v[1] : f32 from vector<4xf32>
  func.return %r : f32
}"""
ZERO_D = TEXT.replace("4xf32", "f32").replace("[1]", "[]")
KERNEL = """func.func @f(%a: vector<8xf32>, %s: f32) -> vector<8xf32> {
  %b = vector.broadcast %s : f32 to vector<8xf32>
  %r = vector.fma %a, %b, %a : vector<8xf32>
  func.return %r : vector<8xf32>
}"""


def stock_context():
    context = Context()
    for name, load in get_all_dialects().items():
        context.register_dialect(name, load)
    return context


def our_context():
    context = stock_context()
    vecdialect.register(context)
    return context


def vector_ops(module):
    return [op.name for op in module.walk() if op.name.startswith("vector.")]


@pytest.mark.parametrize("make_context", [stock_context, our_context])
def test_our_pass_runs_on_what_xdsl_parsed(make_context):
    context = make_context()
    module = Parser(context, TEXT).parse_module()
    PassPipeline((CanonicalizePass(),)).apply(context, module)
    module.verify()
    assert vector_ops(module) == []


def test_our_pass_runs_on_what_was_built_with_xdsls_classes():
    function = func.FuncOp("f", ([f32], [f32]))
    with ImplicitBuilder(function.body) as (scalar,):
        wide = vector.BroadcastOp(scalar, VectorType(f32, [4]))
        func.ReturnOp(vector.ExtractOp(wide.vector, [1], f32))
    CanonicalizePass().apply(Context(), module := ModuleOp([function]))
    assert vector_ops(module) == []
    assert function.get_return_op().operands[0] is scalar


def test_what_xdsl_accepts_and_mlir_does_not_is_refused_before_any_rule_sees_it():
    module = Parser(stock_context(), TEXT.replace("[1]", "[9]")).parse_module()
    with pytest.raises(vecdialect.LocatedError, match="position attribute"):
        vecdialect.canonicalize(module)


def test_registering_replaces_a_dialect_that_is_already_loaded():
    context = stock_context()
    Parser(context, TEXT).parse_module()
    vecdialect.register(context)
    assert vector_ops(Parser(context, "%0 = vector.step : vector<4xindex>").parse_module()) == ["vector.step"]


@pytest.mark.parametrize(("text", "left"), [(TEXT, []), (ZERO_D, ["vector.broadcast", "vector.extract"])])
def test_xdsls_canonicalize_applies_our_rules_under_the_guard(text, left):
    context = our_context()
    module = Parser(context, text).parse_module()
    StockCanonicalizePass().apply(context, module)
    module.verify()
    assert vector_ops(module) == left


def test_xdsls_canonicalize_folds_constants_and_ends_on_cycles():
    module = vecdialect.parse("""func.func @f(%v: vector<2x2xi32>) -> (i32, vector<2x2xi32>) {
      %c = arith.constant dense<[3, 4]> : vector<2xi32>
      %r = vector.extract %c[1] : i32 from vector<2xi32>
      return %r, %v : i32, vector<2x2xi32>
    ^never:
      %t = vector.transpose %t, [1, 0] : vector<2x2xi32> to vector<2x2xi32>
      return %r, %t : i32, vector<2x2xi32>
    }""")
    StockCanonicalizePass().apply(our_context(), module)
    assert vector_ops(module) == []
    assert "arith.constant 4 : i32" in vecdialect.to_text(module)


def test_xdsls_canonicalize_takes_our_ops_among_its_own():
    function = func.FuncOp("f", ([], [f32]))
    with ImplicitBuilder(function.body):
        row = arith.ConstantOp(DenseIntOrFPElementsAttr.from_list(VectorType(f32, [2]), [3.0, 4.0]))
        arith.AddfOp(row, row)
        func.ReturnOp(ExtractOp(row, [1]))
    StockCanonicalizePass().apply(our_context(), module := ModuleOp([function]))
    assert [op.name for op in function.body.ops] == ["arith.constant", "func.return"]
    assert "4.000000e+00 : f32" in str(module)


def test_xdsls_canonicalize_ends_on_a_loop_of_branches():
    module = vecdialect.parse("func.func @f() { cf.br ^a ^a: cf.br ^b ^b: cf.br ^a }")
    StockCanonicalizePass().apply(our_context(), module)
    assert vecdialect.to_text(module).count("cf.br") == 2


def test_xdsl_prints_and_parses_every_op():
    syntax = (Path(__file__).parents[2] / "mlir/ops/syntax.mlir").read_text()
    generic_only = '%0 = "test.constant"() <{value = 1 : i32}> : () -> i32'
    for module in map(vecdialect.parse, (syntax, generic_only)):
        again = Parser(our_context(), str(module)).parse_module()
        assert vecdialect.to_text(again) == vecdialect.to_text(module)


def test_each_pass_is_listed_under_its_own_name():
    assert {pass_class(flag).name for flag in pass_flags()} == UNIVERSE.all_passes.keys()


def test_stock_xdsl_opt_runs_our_frontend_and_pass(command):
    done = command("xdsl-opt", "-f", "vec", "-p", "vector-canonicalize,cse", stdin=TEXT)
    assert (done.returncode, done.stderr) == (0, "")
    assert "vector." not in done.stdout


def test_the_frontend_reports_bad_input_without_a_traceback(command):
    done = command("xdsl-opt", "-f", "vec", stdin=TEXT.replace("[1]", "[9]"))
    assert done.returncode == 1
    assert done.stderr.startswith("stdin:3:8: error:")


def test_a_pass_reports_bad_input_without_a_traceback(command):
    done = command("xdsl-opt", "-p", "vector-canonicalize{fold-0d=true}", stdin=TEXT.replace("[1]", "[9]"))
    assert done.returncode == 1
    assert "error: 'vector.extract' op expected position" in done.stderr.splitlines()[0]


def test_xdsl_opt_without_our_flags_is_as_before(command):
    assert "vector.extract" in command("xdsl-opt", "-p", "canonicalize", stdin=TEXT).stdout


def test_xdsls_lowering_to_x86_takes_our_ops(command):
    done = command("vec-opt", "-p", "canonicalize,convert-vector-to-x86{arch=avx2}", stdin=KERNEL)
    assert done.stderr == ""
    assert "vfmadd231ps" in done.stdout
    assert "vector.fma" not in done.stdout


def test_importing_the_package_or_its_plugin_loads_nothing_heavy():
    code = (
        "import sys, vecdialect; a = 'xdsl' in sys.modules; import vecdialect.plugin; print(a, *sys.modules)"
    )
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    ).stdout.split()
    assert loaded[0] == "False"
    assert not {"numpy", "llvmlite", "vecdialect.ops"} & set(loaded)


def test_xdsls_llvm_target_takes_our_llvm_ops():
    """In a process of its own, where nothing has loaded that target yet."""
    text = (
        "llvm.func @f(%a: i32) -> i32 {\n %b = llvm.add %a, %a overflow<nsw> : i32\n llvm.return %b : i32 }"
    )
    command = [sys.executable, "-m", "xdsl.tools.xdsl_opt", "-f", "vec", "-t", "llvm"]
    assert "add nsw i32" in subprocess.run(command, input=text, capture_output=True, text=True).stdout
