import ml_dtypes
import numpy as np
import pytest

from vecdialect import LocatedError
from vecdialect.cli.run import run


@pytest.fixture
def echo(tmp_path, capsys):
    """Runs a function that returns its one argument, and gives what is printed."""

    def printed(type, *words):
        (tmp_path / "f.mlir").write_text(f"func.func @f(%x: {type}) -> {type} {{ return %x : {type} }}")
        assert run([str(tmp_path / "f.mlir"), "-e", "f", *words]) == 0
        return capsys.readouterr().out.strip()

    return printed


@pytest.mark.parametrize(
    ("type", "literal", "wanted"),
    [
        ("i8", "0xFF", "-1"),
        ("i1", "true", "1"),
        ("i128", "-100000000000000000000", "-100000000000000000000"),
        ("f32", "-inf", "-inf"),
        ("f32", "-0", "-0"),
        ("f16", "0x3C00", "1"),
        ("vector<2xf32>", "dense<[0xFF800000, 1.0]> : vector<2xf32>", "( -inf, 1 )"),
        ("memref<?xi8>", "dense<7> : tensor<2xi8>", "( 7, 7 )"),
        ("f32", "2.5 : f32", "2.5"),
        ("vector<2xf16>", "3", "( 3, 3 )"),
        ("vector<2xf32>", "( -0.0, nan )", "( -0, nan )"),
        ("vector<1x2xi32>", "dense<[[1, -2]]> : vector<1x2xi32>", "( ( 1, -2 ) )"),
        ("memref<?x?xf64>", "[[1], [2e3]]", "( ( 1 ), ( 2000 ) )"),
        ("tensor<?xi32>", "[]", "(  )"),
        ("i32", "+1", "1"),
        ("vector<4xf32>", "[NaN, Inf, -Infinity, +.5]", "( nan, inf, -inf, 0.5 )"),
        ("vector<3xf32>", "[1. 2. 3.]", "( 1, 2, 3 )"),
        ("vector<2x2xi8>", "[[ 1 -2]\n [ 3  4]]", "( ( 1, -2 ), ( 3, 4 ) )"),
        ("vector<2xf32>", "array([1.e+00, 2.e-01], dtype=float32)", "( 1, 0.2 )"),
        ("f32", "np.float32(1.5)", "1.5"),
        ("vector<2xi1>", "[ True False]", "( 1, 0 )"),
        ("vector<2xi8>", "1, 2", "( 1, 2 )"),
        ("vector<i8>", "( 3 )", "( 3 )"),
        ("tensor<?x?xi8>", "( ( 1 ), ( 2 ) )", "( ( 1 ), ( 2 ) )"),
        pytest.param("i20000", hex(1 << 19000), hex(1 << 19000), id="too-long-for-decimal"),
    ],
)
def test_literals(echo, type, literal, wanted):
    assert echo(type, "--arg", literal) == wanted


@pytest.mark.parametrize("literal", ["dense<1> : vector<2xi32>", "dense<1.0> : vector<3xf32>", "1 : what"])
def test_a_stated_type_must_fit(echo, literal):
    with pytest.raises(LocatedError, match="does not fit 'vector<2xf32>'"):
        echo("vector<2xf32>", "--arg", literal)


def test_flags_take_one_dash_too(echo):
    assert echo("vector<[1]xf32>", "-vscale", "2", "-engine=interpreter", "-arg", "-inf") == "( -inf, -inf )"
    assert echo("i32", "--arg", "0", "-entry-point-result=void") == ""


@pytest.mark.parametrize(("dtype", "type"), [(">i4", "i32"), (">f4", "f32")])
def test_a_big_endian_file_holds_the_same_numbers(echo, tmp_path, dtype, type):
    np.save(tmp_path / "a.npy", np.array([1, 2], dtype))
    assert echo(f"memref<?x{type}>", "--arg", str(tmp_path / "a.npy")) == "( 1, 2 )"


def test_npy_files(echo, tmp_path):
    np.save(tmp_path / "a.npy", np.array([1.5, 2]))
    np.save(tmp_path / "b.npy", np.array([1.5, 2], ml_dtypes.bfloat16))
    assert echo("memref<?xf32>", "--arg", str(tmp_path / "a.npy")) == "( 1.5, 2 )"
    assert echo("vector<2xbf16>", "--arg", str(tmp_path / "b.npy")) == "( 1.5, 2 )"
    (tmp_path / "c.npy").write_text("1, 2")
    for name, message in (("c.npy", "is not a .npy file"), ("d.npy", "cannot open")):
        with pytest.raises(LocatedError, match=message):
            echo("memref<?xf32>", "--arg", str(tmp_path / name))


@pytest.mark.parametrize(
    ("dtype", "type", "message"),
    [
        ("V4", "f32", "has a void dtype"),
        ("V2", "bf16", "has a void dtype"),
        (ml_dtypes.float8_e4m3fn, "f8E5M2", "has a void dtype"),
        (ml_dtypes.int4, "i8", "has a void dtype"),
        ([("x", "i2"), ("y", "i2")], "i32", "has a record dtype"),
        (ml_dtypes.bfloat16, "i16", "expected 'i16', but got bfloat16"),
        ("U1", "i32", "expected 'i32', but got <U1"),
        ("M8[s]", "f64", "expected 'f64', but got datetime64"),
    ],
)
def test_a_file_is_never_read_as_another_type_of_its_size(echo, tmp_path, dtype, type, message):
    np.save(tmp_path / "a.npy", np.zeros(2, dtype))
    with pytest.raises(LocatedError, match=message):
        echo(f"memref<2x{type}>", "--arg", str(tmp_path / "a.npy"))


def test_a_file_of_bf16_is_converted_by_value(echo, tmp_path):
    np.save(tmp_path / "a.npy", np.array([1.5, 2], ml_dtypes.bfloat16))
    assert echo("vector<2xf16>", "--arg", str(tmp_path / "a.npy")) == "( 1.5, 2 )"


@pytest.mark.parametrize(
    ("good", "bad"), [(b"}", b"("), (b"(2,)", b"[[],"), (b"'<f4'", b"{1:2}"), (b"(2,)", b"(9,)")]
)
def test_a_damaged_file(echo, tmp_path, good, bad):
    np.save(path := tmp_path / "a.npy", np.ones(2, "f"))
    path.write_bytes(path.read_bytes().replace(good, bad))
    with pytest.raises(LocatedError, match="file of numbers"):
        echo("memref<?xf32>", "--arg", str(path))


def test_a_billion_empty_rows_are_not_printed(echo):
    assert echo("tensor<2x0xf32>", "--arg", "0") == "( (  ), (  ) )"
    with pytest.raises(LocatedError, match="printed only up to"):
        echo("tensor<1000000000x0xf32>", "--arg", "0")


def test_a_lone_f32_prints_as_under_mlirs_runner(tmp_path, capsys):
    (tmp_path / "f.mlir").write_text("""memref.global "private" @unset : memref<f32>
    func.func @main() -> f32 {
      %m = memref.get_global @unset : memref<f32>
      %x = arith.constant 42.0 : f32
      memref.store %x, %m[] : memref<f32>
      %y = memref.load %m[] : memref<f32>
      return %y : f32 }""")
    run([str(tmp_path / "f.mlir")])
    assert capsys.readouterr().out == "4.200000e+01\n"


def test_vscale(echo):
    assert echo("vector<[1]xi32>", "--vscale", "3", "--arg", "7") == "( 7, 7, 7 )"


@pytest.mark.parametrize(
    ("type", "literal", "wanted"),
    [
        ("f32", "1.5", "1.5"),
        ("i1", "true", "1"),
        ("index", "3", "3"),
        ("vector<2xi8>", "[1, -2]", "( 1, -2 )"),
        ("memref<?xf32>", "[1, 2]", "( 1, 2 )"),
    ],
)
def test_jit(echo, type, literal, wanted):
    pytest.importorskip("llvmlite")
    assert echo(type, "--engine=jit", "--threads=2", "--arg", literal) == wanted


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--arg", "open('x')"], "is not a number"),
        (["--arg", "[" * 100_000], "is not a number"),
        (["--arg", "[1,,2]"], "is not a number"),
        (["--arg", "[1)"], "is not a number"),
        (["--arg", "[0 1 ... 999]"], "was shortened"),
        (["--arg", "1", "--vscale", "0"], "expected a positive integer"),
        (["--arg", "1", "--vscale", "2", "--engine=jit"], "need --engine=interpreter"),
        (["--arg", "1", "--threads", "2"], "needs --engine=jit"),
        (["--arg", "1", "--threads", "9999", "--engine=jit"], "threads must be from 1 to 1024"),
        ([], "takes 1 argument, but got 0"),
    ],
)
def test_bad_command_lines(echo, words, message):
    with pytest.raises(LocatedError, match=message):
        echo("i32", *words)


def test_poison_and_endless_loops(command):
    text = """func.func @main() -> i32 { %p = ub.poison : i32
      vector.print %p : i32
      return %p : i32 }
    func.func @spin() { cf.br ^again
    ^again: cf.br ^again }"""
    done = command("vec-run", stdin=text)
    assert (done.returncode, done.stdout) == (0, "0\npoison\n")
    assert done.stderr.startswith("<stdin>:2:7: warning: some of what this prints is poison")
    done = command("vec-run", "-e", "spin", "--max-steps", "100", stdin=text)
    assert done.returncode == 1
    assert "more than 100 ops" in done.stderr


def test_a_reshape_past_the_limit_is_an_error(command):
    text = """func.func @main() {
      %huge = arith.constant 9223372036854775807 : index
      %zero = arith.constant 0 : index
      %none = tensor.empty(%zero) : tensor<?xf32>
      %r = tensor.expand_shape %none [[0, 1]] output_shape [%huge, %zero] : tensor<?xf32> into tensor<?x?xf32>
      return
    }"""
    assert (
        "<stdin>:5:12: error: 'tensor.expand_shape' op cannot be run" in command("vec-run", stdin=text).stderr
    )
