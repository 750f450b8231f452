"""Each row of the table of named ops, held against MLIR: its body, its maps and what it computes."""

import numpy as np
import pytest
from oracles import mlir_opt, mlir_run, needs_mlir, needs_runner
from xdsl.context import Context
from xdsl.dialects.builtin import Builtin
from xdsl.dialects.func import Func
from xdsl.dialects.linalg import Linalg
from xdsl.parser import Parser

import vecdialect
from vecdialect.dialects import linalg
from vecdialect.dialects.linalg.attributes import ARITY
from vecdialect.dialects.linalg.named import Strided
from vecdialect.dialects.linalg.table import NAMED_OPS

STRIDES, DILATIONS = (1, 2, 3), (3, 1, 2)
UNSIGNED = "{cast = #linalg.type_fn<cast_unsigned>}"
CONTRACTION = "indexing_maps = [{0}(k, m)>, {0}(n, k)>, {0}(m, n)>]".format("affine_map<(m, n, k) -> ")
TYPES = [
    *((type, type) for type in ("f32", "i8", "i1", "complex<f32>")),
    *(("i8", "i32"), ("i32", "i8"), ("i1", "i8"), ("f16", "f32"), ("i8", "f32"), ("f32", "i32")),
]
"""Of the inputs and of the output."""


def forms():
    """Each op with each choice of attributes that changes its body, and the shapes of its operands."""
    for kind in NAMED_OPS.values():
        head = kind.name.removeprefix("linalg.")
        einsum = "km,nk->mn" if head == "contract" else kind.einsum.replace("*", "mn")
        image, *others = einsum.replace("->", ",").split(",")
        spatial = [letter for letter in "dhw" if letter in image]
        steps = dict(zip(spatial, zip(STRIDES, DILATIONS))) if issubclass(kind, Strided) else {}
        shapes = [[1 + sum(steps.get(letter, (1, 1))) if letter in spatial else 2 for letter in image]]
        shapes += [[2] * len(letters) for letters in others]
        if steps:
            type, count = f"tensor<{len(steps)}xi64>", len(steps)
            head += f" {{strides = dense<{[*STRIDES[:count]]}> : {type},"
            head += f" dilations = dense<{[*DILATIONS[:count]]}> : {type}}}"
        if head == "elementwise":
            for name, arity in ARITY.items():
                yield f"{head} kind=#linalg.elementwise_kind<{name}>", [[2, 2]] * (arity + 1)
            continue
        head += f" {CONTRACTION}" * (head == "contract")
        yield head, shapes
        if "cast" in kind.layout.properties:
            yield f"{head} {UNSIGNED}", shapes


def operand_types(head, shapes, source, target):
    elements = [source] * (len(shapes) - 1) + [target]
    if "select" in head:
        elements[0] = "i1"
    if head == "fill_rng_2d":
        elements[:3] = "f64", "f64", "i32"
    last = len(shapes) - 1
    return [
        f"memref<{'x'.join([*map(str, shape), element])}>" if shape or place == last else element
        for place, (shape, element) in enumerate(zip(shapes, elements))
    ]


def op_text(head, names, types):
    inputs = f"{', '.join(names[:-1])} : {', '.join(types[:-1])}"
    return f"linalg.{head} ins({inputs}) outs({names[-1]} : {types[-1]})"


def function(head, types):
    names = [f"%a{place}" for place in range(len(types))]
    arguments = ", ".join(map("{}: {}".format, names, types))
    return f"func.func @f({arguments}) {{\n  {op_text(head, names, types)}\n  func.return\n}}"


def parsed(text):
    try:
        return vecdialect.parse(text)
    except vecdialect.LocatedError:
        return None


def in_mlir(chunks, *flags):
    """An empty string for each chunk that is refused."""
    flags = "--split-input-file", "--mlir-print-op-generic", "--mlir-print-local-scope", *flags
    output = mlir_opt("\n// -----\n".join(chunks), *flags).stdout
    return [chunk.strip() for chunk in output.split("// -----")]


@needs_mlir
@pytest.mark.parametrize(("source", "target"), TYPES)
def test_bodies_are_mlirs_and_the_same_types_are_refused(source, target):
    cases = [(head, function(head, operand_types(head, shapes, source, target))) for head, shapes in forms()]
    modules = [parsed(text) for _, text in cases]
    # MLIR crashes where `elementwise` has no such function. The op of the same name stands for it then.
    cases = [(*case, module) for case, module in zip(cases, modules) if module or "kind=" not in case[0]]
    wanted = in_mlir([text for _, text, _ in cases])
    assert [
        head for (head, _, module), want in zip(cases, wanted, strict=True) if bool(module) != bool(want)
    ] == []
    ours = in_mlir([vecdialect.to_text(module, generic=True) for _, _, module in cases if module])
    assert ours == list(filter(None, wanted))


def valid_forms(*choices):
    """Each form, on the first of these pairs of types that it takes."""
    for head, shapes in forms():
        typed = (operand_types(head, shapes, *pair) for pair in choices)
        yield head, shapes, next(types for types in typed if parsed(function(head, types)))


@needs_mlir
def test_maps_and_iterators_are_mlirs():
    texts = [function(head, types) for head, _, types in valid_forms(("f32", "f32"), ("i8", "i8"))]
    for text, general in zip(texts, in_mlir(texts, "--linalg-generalize-named-ops"), strict=True):
        ours, theirs = (
            next(op for op in vecdialect.parse(form).walk() if isinstance(op, linalg.Structured))
            for form in (text, general)
        )
        assert isinstance(theirs, linalg.GenericOp)
        assert (ours.maps, ours.reduces()) == (theirs.maps, theirs.reduces()), ours.name


def program():
    """Runs each op on random numbers, and prints its output."""
    random, globals_, lines = np.random.default_rng(0), [], []
    for case, (head, shapes, types) in enumerate(valid_forms(("i8", "i32"), ("i8", "i8"), ("f32", "f32"))):
        names = [f"%g{case}_{place}" for place in range(len(types))]
        for name, shape, type in zip(names, shapes, types):
            element = type.removeprefix("memref<").rstrip(">").split("x")[-1]
            choices = [0, 1] if element == "i1" else [0.25, 1.0, 2.5] if "f" in element else [-7, -2, 1, 3, 8]
            literal = random.choice(choices, shape).tolist()
            if type == element:
                lines.append(f"{name} = arith.constant {literal} : {type}")
            else:
                globals_.append(f'memref.global "private" @{name[1:]} : {type} = dense<{literal}>')
                lines.append(f"{name} = memref.get_global @{name[1:]} : {type}")
        size = int(np.prod(shape))
        flat = f"memref<{size}x{element}>"
        lines.append(f"""{op_text(head, names, types)}
          %flat{case} = memref.reinterpret_cast {name} to offset: [0], sizes: [{size}], strides: [1]
            : {type} to {flat}
          %v{case} = vector.load %flat{case}[%zero] : {flat}, vector<{size}x{element}>
          vector.print %v{case} : vector<{size}x{element}>""")
    return "\n".join(
        [*globals_, "func.func @main() {", "%zero = arith.constant 0 : index", *lines, "return }"]
    )


@needs_runner
def test_both_engines_compute_what_mlir_does(command):
    text = program()
    wanted = mlir_run(text, "--math-expand-ops=ops=rsqrt", "--convert-math-to-libm")
    for engine in ("interpreter", "jit"):
        done = command("vec-run", f"--engine={engine}", stdin=text)
        assert (done.stderr, done.stdout) == ("", wanted)


def test_each_op_that_xdsl_has_derives_from_its_class():
    ours = {kind.name: kind for kind in vecdialect.dialects.registry.load_dialect("linalg").operations}
    assert all(
        issubclass(ours[kind.name], kind) and ours[kind.name] is not kind for kind in Linalg.operations
    )


def test_a_body_that_xdsl_built_is_replaced():
    context = Context()
    for dialect in (Builtin, Func, Linalg):
        context.load_dialect(dialect)
    bits = np.array([True, False])
    module = Parser(context, function("add", ["memref<2xi1>"] * 3)).parse_module()
    vecdialect.interpret(module, "f", bits, bits, bits)
    assert bits.tolist() == [True, False]


@pytest.mark.parametrize("run", [vecdialect.interpret, lambda text, name, *a: vecdialect.jit(text)[name](*a)])
def test_a_body_that_is_spelled_out_is_kept_and_runs(run):
    text = vecdialect.to_text(vecdialect.parse(function("matmul", ["memref<2x2xi32>"] * 3)), generic=True)
    printed = vecdialect.to_text(vecdialect.parse(text.replace("arith.muli", "arith.subi")))
    a, b, c = (np.full((2, 2), number, np.int32) for number in (5, 3, 0))
    run(printed, "f", a, b, c)
    assert c.tolist() == [[4, 4], [4, 4]]
