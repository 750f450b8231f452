"""What the commands put off or replace in xDSL behaves as it did."""

import subprocess
import sys

import pytest

DEFER = """
from vecdialect.cli import startup
startup.defer_dataclass_methods()
startup.defer_assembly_formats()
"""
OBSERVE = """
import dataclasses, inspect, sys
from xdsl.context import Context
from xdsl.dialects import arith, builtin
from xdsl.irdl import IRDLOperation, irdl_op_definition
from xdsl.parser import Parser

one = builtin.IntegerAttr(1, 32)
print(repr(one), one == builtin.IntegerAttr(1, 32), one == builtin.i1, len({one, builtin.IntegerAttr(1, 32)}))
try:
    one.type = builtin.i1
except dataclasses.FrozenInstanceError as error:
    print(error)
for kind in vars(builtin).values():
    if isinstance(kind, type) and dataclasses.is_dataclass(kind):
        for method in (kind.__init__, kind.__eq__, kind.__hash__, kind.__setattr__):
            print(method and (method.__qualname__, list(inspect.signature(method).parameters)))

context = Context()
context.load_dialect(builtin.Builtin)
context.load_dialect(arith.Arith)
print(Parser(context, "%a = arith.constant 1 : i32  %b = arith.addi %a, %a : i32").parse_module())

@dataclasses.dataclass
class Users:
    field: int
print(Users.__doc__, type(vars(Users)["__init__"]))
try:
    @irdl_op_definition
    class UsersOp(IRDLOperation):
        name, assembly_format = "users.op", "$absent attr-dict"
except Exception as error:
    print(type(error))
"""
COMPARE = """
from xdsl.dialects import arith, builtin

modules = [builtin.ModuleOp([arith.ConstantOp.from_int_and_width(1, 32)]) for _ in range(2)]
for part in (lambda m: m, lambda m: m.body, lambda m: m.body.block, lambda m: m.body.block.first_op.result):
    first, twin = map(part, modules)
    print(first == first, first == twin, len({first, twin, first}))
"""


def output_of(script):
    return subprocess.run([sys.executable, "-c", script], check=True, capture_output=True, text=True).stdout


def test_nothing_that_is_put_off_shows():
    observed = output_of(DEFER + OBSERVE)
    assert "arith.addi %a, %a : i32" in observed
    assert observed.endswith("PyRDLOpDefinitionError'>\n")
    assert observed == output_of(OBSERVE)


@pytest.mark.parametrize("start", ["", "from vecdialect.cli import startup\nstartup.hash_by_identity()"])
def test_ir_is_hashed_and_compared_by_identity(start):
    assert output_of(start + COMPARE) == "True False 2\n" * 4


@pytest.mark.skipif(sys.version_info >= (3, 13), reason="dataclasses are left as they are")
@pytest.mark.parametrize(
    ("start", "found"), [(DEFER, "_LazyMethod"), ("import vecdialect.cli.opt", "function")]
)
def test_only_a_command_puts_methods_off(start, found):
    script = f"{start}\nfrom xdsl.ir import Dialect\nprint(type(vars(Dialect)['__eq__']).__name__)"
    assert output_of(script) == f"{found}\n"
