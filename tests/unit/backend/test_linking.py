"""Objects are linked with callers in C, C++ and MLIR's own code, and run."""

import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from oracles import TO_LLVM, mlir_opt, run_oracle

import vecdialect
from vecdialect.backend.jit import emit, object_file
from vecdialect.cli import opt

needs_c = pytest.mark.skipif(not (shutil.which("cc") and shutil.which("c++")), reason="no C compiler")
needs_llc = pytest.mark.skipif(
    not all(map(shutil.which, ("mlir-opt-22", "mlir-translate-22", "llc-22"))),
    reason="no mlir-opt-22 or llc-22",
)

STRIDED = "memref<?x?xf32, strided<[?, ?], offset: ?>>"
KERNELS = f"""
func.func @at(%m: {STRIDED}, %i: index, %j: index) -> f32 attributes {{llvm.emit_c_interface}} {{
  %x = memref.load %m[%i, %j] : {STRIDED}
  return %x : f32
}}
func.func @scale(%v: vector<4xf32>, %s: f32) -> vector<4xf32> attributes {{llvm.emit_c_interface}} {{
  %b = vector.broadcast %s : f32 to vector<4xf32>
  %r = arith.mulf %v, %b : vector<4xf32>
  return %r : vector<4xf32>
}}
func.func @several(%a: i8, %b: f64, %c: i1, %v: vector<4xi32>) -> (i8, vector<2x4xi32>, f64, i1)
    attributes {{llvm.emit_c_interface}} {{
  %rows = vector.broadcast %v : vector<4xi32> to vector<2x4xi32>
  %twice = arith.addi %a, %a : i8
  return %twice, %rows, %b, %c : i8, vector<2x4xi32>, f64, i1
}}
func.func @allocate(%n: index, %m: memref<3xi32>) -> (memref<?xi32>, memref<?xi32>, memref<3xi32>)
    attributes {{llvm.emit_c_interface}} {{
  %c1 = arith.constant 1 : index
  %new = memref.alloc(%n) : memref<?xi32>
  %x = memref.load %m[%c1] : memref<3xi32>
  memref.store %x, %new[%c1] : memref<?xi32>
  return %new, %new, %m : memref<?xi32>, memref<?xi32>, memref<3xi32>
}}
func.func @release(%m: memref<?xi32>) attributes {{llvm.emit_c_interface}} {{
  memref.dealloc %m : memref<?xi32>
  return
}}
func.func private @from_c(memref<*xf32>, i8) -> (memref<?xf32>, i64) attributes {{llvm.emit_c_interface}}
func.func @call_back(%any: memref<*xf32>) -> f32 attributes {{llvm.emit_c_interface}} {{
  %c1 = arith.constant 1 : index
  %byte = arith.constant 7 : i8
  %m = memref.cast %any : memref<*xf32> to {STRIDED}
  %again = memref.cast %m : {STRIDED} to memref<*xf32>
  %made, %count = call @from_c(%again, %byte) : (memref<*xf32>, i8) -> (memref<?xf32>, i64)
  %x = memref.load %made[%c1] : memref<?xf32>
  memref.dealloc %made : memref<?xf32>
  return %x : f32
}}"""
# It is both C and C++. The linker wraps `free`, so that it can count.
CALLER = r"""
#include <stdio.h>
#include <stdlib.h>
#include "kernels.h"
#include "kernels.h"
#ifdef __cplusplus
extern "C" {
#endif
struct made { float *allocated, *aligned; int64_t offset, size, stride, count; };
void _mlir_ciface_from_c(struct made *r, vd_memref_unranked *any, int8_t byte) {
  vd_memref_2d_f32 *m = (vd_memref_2d_f32 *)any->descriptor;
  float *data = (float *)malloc(8);
  data[1] = m->aligned[m->offset + m->strides[0]] + 100 * any->rank + 1000 * byte;
  struct made made = {data, data, 0, 2, 1, 0};
  *r = made;
}
static int freed;
static void *watched;
void __real_free(void *);
void __wrap_free(void *p) { freed += p && p == watched; __real_free(p); }
#ifdef __cplusplus
}
#endif
int main(void) {
  float data[] = {0, 1, 2, 3, 4, 5, 6, 7, 8};
  vd_memref_2d_f32 m = {NULL, data, 1, {2, 3}, {4, 1}};
  printf("%g %g\n", _mlir_ciface_at(&m, 1, 2), at(NULL, data, 1, 3, 2, 1, 4, 2, 1));
  vd_vector_4xf32 v = {1, 2, 3, 4};
  printf("%g %g\n", scale(v, 2)[3], _mlir_ciface_scale(v, 3)[1]);
  vd_results_i8_vector_2x4xi32_f64_i1 s;
  vd_vector_4xi32 row = {5, 6, 7, 8};
  _mlir_ciface_several(&s, -3, 2.5, true, row);
  printf("%d %d %g %d\n", s.r0, s.r1[1][2], s.r2, s.r3);
  int32_t numbers[] = {10, 11, 12};
  vd_memref_1d_i32 given = {numbers + 2, numbers, 0, {3}, {1}};
  vd_results_memref_1d_i32_memref_1d_i32_memref_1d_i32 r;
  _mlir_ciface_allocate(&r, 5, &given);
  printf("%d %d %d %d\n", r.r0.aligned[1], (int)r.r0.sizes[0], r.r0.allocated == r.r1.allocated,
         r.r2.allocated == given.allocated);
  watched = r.r0.allocated;
  _mlir_ciface_release(&r.r1);
  vd_memref_unranked any = {2, &m};
  printf("%d ", freed);
  printf("%g\n", _mlir_ciface_call_back(&any));
}"""
PRINTED = "7 7\n8 6\n-6 7 2.5 1\n11 5 1 1\n1 7205\n"


def built(folder, caller, *objects, compiler="cc"):
    """The outcome of `caller`, linked with `objects`."""
    paths = [folder / f"{number}.o" for number in range(len(objects))]
    for path, contents in zip(paths, objects):
        path.write_bytes(contents)
    (folder / "main.c").write_text(caller)
    wrap = ["-Wl,--wrap=free"] * ("__wrap_free" in caller)
    words = [compiler, "-Wall", "-Wextra", "-Werror", "main.c", *paths, *wrap, "-lm", "-o", "main"]
    done = subprocess.run(words, cwd=folder, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    return subprocess.run([folder / "main"], capture_output=True, text=True)


def object_by_mlir(text):
    translated = run_oracle("mlir-translate-22", "--mlir-to-llvmir", text=mlir_opt(text, *TO_LLVM).stdout)
    words = ["llc-22", "--filetype=obj", "--relocation-model=pic"]
    return subprocess.run(words, input=translated.stdout.encode(), capture_output=True, check=True).stdout


def run_main(folder, text, *objects):
    return built(folder, "void run(void); int main(void) { run(); }", object_file(text), *objects)


pytestmark = [needs_c, pytest.mark.skipif(sys.platform != "linux", reason="the callers use GNU ld")]


@pytest.mark.parametrize("compiler", ["cc", "c++"])
def test_a_caller_gets_the_right_values(command, tmp_path, compiler):
    for form, name in (("obj", "kernels.o"), ("header", "kernels.h")):
        done = command("vec-opt", f"--emit={form}", "-o", name, stdin=KERNELS)
        assert (done.returncode, done.stderr) == (0, "")
    assert built(tmp_path, CALLER, (tmp_path / "kernels.o").read_bytes(), compiler=compiler).stdout == PRINTED


@needs_llc
def test_the_header_fits_the_object_that_mlir_makes(tmp_path):
    (tmp_path / "kernels.h").write_text(emit(KERNELS, "header"))
    assert built(tmp_path, CALLER, object_by_mlir(KERNELS)).stdout == PRINTED


@needs_llc
@pytest.mark.parametrize("callee_is_ours", [True, False])
def test_calls_to_and_from_code_of_mlir_keep_what_c_cannot_pass(tmp_path, callee_is_ours):
    values = {
        "vector<2x2xf32>": "arith.constant dense<[[1.0, 2.0], [3.0, 4.0]]> :",
        "vector<4xi1>": "arith.constant dense<[true, false, true, true]> :",
        "vector<4xi8>": "arith.constant dense<[-1, 2, 3, 4]> :",
        "vector<f64>": "arith.constant dense<5.0> :",
        "f16": "arith.constant 1.5 :",
        "complex<f32>": "complex.constant [6.0 : f32, 7.0 : f32] :",
        "memref<2xf32>": "memref.get_global @g :",
    }
    types, names = ", ".join(values), ", ".join(f"%{i}" for i in range(len(values)))
    parameters = ", ".join(f"%{i}: {type}" for i, type in enumerate(values))
    callee = f"func.func @same({parameters}) -> ({types}) {{ return {names} : {types} }}"
    lines = [f"%{i} = {op} {type}" for i, (type, op) in enumerate(values.items())]
    caller = f"""memref.global "private" @g : memref<2xf32> = dense<[8.0, 9.0]>
    func.func private @same({types}) -> ({types})
    func.func @digits() -> f64 {{
      {" ".join(lines)}
      %r:7 = call @same({names}) : ({types}) -> ({types})
      %c1 = arith.constant 1 : index
      %a = vector.extract %r#0[1, 0] : f32 from vector<2x2xf32>
      %wide = arith.extui %r#1 : vector<4xi1> to vector<4xi8>
      %kept = arith.muli %wide, %r#2 : vector<4xi8>
      %b = vector.reduction <add>, %kept : vector<4xi8> into i8
      %c = vector.extract %r#3[] : f64 from vector<f64>
      %d = arith.extf %r#4 : f16 to f32
      %e = complex.im %r#5 : complex<f32>
      %f = memref.load %r#6[%c1] : memref<2xf32>
      call @show(%a, %b, %d, %e, %f) : (f32, i8, f32, f32, f32) -> ()
      return %c : f64
    }}
    func.func private @show(f32, i8, f32, f32, f32)"""
    main = """#include <stdio.h>
    double digits(void);
    void show(float a, signed char b, float d, float e, float f) { printf("%g %d %g %g %g ", a, b, d, e, f); }
    int main(void) { printf("%g", digits()); }"""
    ours, theirs = (callee, caller) if callee_is_ours else (caller, callee)
    assert built(tmp_path, main, object_file(ours), object_by_mlir(theirs)).stdout == "3 6 1.5 7 9 5"


def test_a_tensor_is_a_memref_that_is_left_as_it_was(tmp_path):
    text = """func.func @put(%t: tensor<?xf32>, %x: f32, %i: index) -> tensor<?xf32> {
      %r = tensor.insert %x into %t[%i] : tensor<?xf32>
      return %r : tensor<?xf32>
    }
    func.func private @seen(tensor<*xf32>)
    func.func @pass_on(%t: tensor<*xf32>) {
      call @seen(%t) : (tensor<*xf32>) -> ()
      return
    }"""
    main = """#include <stdio.h>
    #include <stdlib.h>
    void seen(int64_t rank, vd_memref_1d_f32 *t) { printf("%d %g ", (int)(rank * t->sizes[0]), *t->aligned); }
    int main(void) {
      float data[] = {1, 2};
      vd_memref_1d_f32 t = {NULL, data, 0, {2}, {1}}, r;
      pass_on(1, &t);
      _mlir_ciface_put(&r, &t, 5, 1);
      printf("%g %g %g", data[1], r.aligned[0], r.aligned[1]);
      free(r.allocated);
    }"""
    done = built(tmp_path, emit(text, "header").replace("#pragma once", "") + main, object_file(text))
    assert (done.returncode, done.stdout) == (0, "2 1 2 1 5")


def test_printing_is_as_in_the_interpreter_and_a_fault_aborts_after_it(tmp_path, capsys):
    constants = [
        *(
            "dense<[[1.5, -0.0], [1.0e20, 0x7F800000]]> : vector<2x2xf32>",
            "dense<[true, false]> : vector<2xi1>",
        ),
        *("dense<-3> : vector<i4>", "-1 : index", "0.5 : bf16", "dense<7> : vector<2x600xi8>"),
    ]
    lines = [
        f"%{i} = arith.constant {c} vector.print %{i} :{c.partition(':')[2]}" for i, c in enumerate(constants)
    ]
    text = f"""func.func @run() {{ {" ".join(lines)} vector.print str "100%s"
      %no = arith.constant false
      cf.assert %no, "50%s"
      return
    }}"""
    with pytest.raises(vecdialect.LocatedError):
        vecdialect.interpret(text, "run")
    done = run_main(tmp_path, text)
    assert (done.returncode, done.stdout) == (-signal.SIGABRT, capsys.readouterr().out)
    assert done.stderr.startswith("<string>:3:7: error: ") and "50%s" in done.stderr


def test_an_access_out_of_bounds_aborts(tmp_path):
    main = """float at(float *, float *, long, long, long, long, long, long, long);
    void _mlir_ciface_from_c(void) {}
    int main(void) { float x = 0; return at(0, &x, 0, 1, 1, 1, 1, 0, 1); }"""
    done = built(tmp_path, main, object_file(KERNELS))
    assert done.returncode == -signal.SIGABRT
    assert done.stderr == "<string>:3:8: error: the access is out of bounds\n"


def constant_function(name, value=1):
    return f"func.func {name}() -> i32 {{ %c = arith.constant {value} : i32 return %c : i32 }}\n"


def test_odd_names_are_escaped_in_the_header(tmp_path):
    names = ["a.b", "a_2Eb", "*/ ??/ x", "class", "größe"]
    text = "".join(constant_function(f'@"{name}"', number) for number, name in enumerate(names))
    (tmp_path / "odd.h").write_text(emit(text, "header"))
    escaped = ["a_2Eb_", "a_2Eb", "_2A_2F_20_3F_3F_2F_20x", "class", "gr_C3_B6_C3_9Fe"]
    calls = "".join(f'printf("%d", _mlir_ciface_{name}());' for name in escaped)
    main = f'#include <stdio.h>\n#include "odd.h"\nint main(void) {{ {calls} }}'
    assert built(tmp_path, main, object_file(text), compiler="c++").stdout == "01234"


def test_what_cannot_be_exported_is_named(command):
    text = "".join(map(constant_function, ("@malloc", '@"llvm.x"', "private @own", "@fine")))
    done = command("vec-opt", "--emit=llvm", stdin=text + "func.func @odd(%v: vector<3xf32>) { return }")
    warnings = [line.split(" is not")[0] for line in done.stderr.splitlines() if "warning" in line]
    places = ["1:1: warning: @malloc", "2:1: warning: @llvm.x", "5:1: warning: @odd"]
    assert (done.returncode, warnings) == (0, [f"<stdin>:{place}" for place in places])
    public = [
        line for line in done.stdout.splitlines() if line.startswith("define") and "internal" not in line
    ]
    assert [line.split()[2] for line in public] == [
        "@_mlir_ciface_malloc()",
        "@fine()",
        "@_mlir_ciface_fine()",
    ]


@pytest.mark.parametrize(
    ("flags", "start"),
    [
        (["--target=aarch64-linux-gnu"], b"\x7fELF"),
        (["--target", "arm64-apple-macosx14.0"], b"\xcf\xfa\xed\xfe"),
        (["--target=x86_64-windows-msvc", "--cpu=avx2"], b"\x64\x86"),
    ],
)
def test_an_object_for_another_platform(command, tmp_path, flags, start):
    done = command("vec-opt", "--emit=obj", *flags, "-o", "k.o", stdin=KERNELS)
    assert (done.returncode, done.stderr) == (0, "")
    assert (tmp_path / "k.o").read_bytes().startswith(start)


@pytest.mark.parametrize(
    ("flags", "error"),
    [
        (["--emit=obj", "--target=wasm32-wasi"], "--target takes a triple"),
        (["--emit=obj", "--target=x86_64-linux-gnux32"], "--target takes a triple"),
        (["--emit=obj", "--target=aarch64-linux-gnu", "--cpu=avx2"], "--cpu must be one of neon"),
        (["--emit=obj", "--split-input-file"], "one object"),
        (["--target=aarch64-linux-gnu"], "need --emit"),
    ],
)
def test_flags_that_do_not_fit_are_refused(flags, error):
    with pytest.raises(vecdialect.LocatedError, match=error):
        opt.run(flags)


def test_an_object_is_written_whole_and_never_to_a_terminal(command, tmp_path):
    (tmp_path / "k.o").write_text("old")
    scalable = "func.func @f(%v: vector<[4]xf32>) { return }"
    assert command("vec-opt", "--emit=obj", "-o", "k.o", stdin=scalable).returncode == 1
    assert (tmp_path / "k.o").read_text() == "old"
    words = [Path(sys.executable).with_name("vec-opt"), "--emit=obj"]
    text = constant_function("@f").encode()
    assert subprocess.run(words, input=text, capture_output=True).stdout.startswith(b"\x7fELF")
    controller, terminal = os.openpty()
    for extra in ([], ["-o", "/dev/stdout"]):
        done = subprocess.run(words + extra, input=text, stdout=terminal, stderr=subprocess.PIPE)
        assert done.returncode == 1 and b"terminal" in done.stderr
    for each in (controller, terminal):
        os.close(each)


def test_a_pointer_in_memory_is_refused_at_its_op():
    text = "llvm.func @f(%p: !llvm.ptr) { %q = llvm.load volatile %p : !llvm.ptr -> !llvm.ptr llvm.return }"
    with pytest.raises(vecdialect.LocatedError, match=r"1:36: .* cannot be kept in memory"):
        object_file(text)
