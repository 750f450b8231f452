"""A fold does not copy a large constant that stays in use."""

import pytest

import vecdialect
from vecdialect.ir.constants import DenseConstant
from vecdialect.rewriting import constant_of

LANES = 512
V = f"vector<{LANES}xi32>"
START = f"%v0 = arith.constant dense<{list(range(LANES))}> : {V}"
INSERT = "%x{n} = arith.constant -{n} : i32\n"
STEPS = {
    "insert": INSERT + f"%v{{n}} = vector.insert %x{{n}}, %v{{old}}[{{n}}] : i32 into {V}",
    "two inserts": INSERT
    + f"%u{{n}} = vector.insert %x{{n}}, %v{{old}}[0] : i32 into {V}\n"
    + f"%v{{n}} = vector.insert %x{{n}}, %u{{n}}[{{n}}] : i32 into {V}",
    "add": f"%c{{n}} = arith.constant dense<{{n}}> : {V}\n%v{{n}} = arith.addi %v{{old}}, %c{{n}} : {V}",
    "shuffle": f"%v{{n}} = vector.shuffle %v{{old}}, %v{{old}} {[*range(1, LANES), 0]} : {V}, {V}",
    "scan": "%z{n} = arith.constant dense<0> : vector<i32>\n"
    "%v{n}, %t{n} = vector.scan <add>, %v{old}, %z{n} {{inclusive = true, reduction_dim = 0}}"
    f" : {V}, vector<i32>",
}


def large_constants(*lines):
    module = vecdialect.canonicalize("func.func @f() {\n" + "\n".join(lines) + "\nreturn\n}", fold_0d=True)
    constants = [constant_of(result) for op in module.walk() for result in op.results]
    return [c for c in constants if isinstance(c, DenseConstant) and not c.is_splat_value]


def printed(n):
    return f"vector.print %v{n} : {V}"


@pytest.mark.parametrize("step", STEPS)
@pytest.mark.parametrize("chained", [True, False])
def test_versions_that_are_all_in_use_are_not_all_stored(step, chained):
    steps = [STEPS[step].format(n=n, old=n - 1 if chained else 0) for n in range(1, 9)]
    assert len(large_constants(START, *steps, *map(printed, range(1, 9)))) == 1


@pytest.mark.parametrize("step", STEPS)
def test_a_chain_whose_end_alone_is_used_becomes_one_constant(step):
    steps = [STEPS[step].format(n=n, old=n - 1) for n in range(1, 9)]
    (constant,) = large_constants(START, *steps, printed(8))
    assert list(constant.bits()) != list(range(LANES))


def test_a_constant_is_cut_into_rows():
    whole = f"vector<2x{LANES}xi32>"
    rows = [f"%v{n} = vector.extract %c[{n}] : {V} from {whole}" for n in range(2)]
    start = f"%c = arith.constant dense<{[list(range(n, n + LANES)) for n in range(2)]}> : {whole}"
    assert [len(list(c.bits())) for c in large_constants(start, *rows, printed(0), printed(1))] == [LANES] * 2
