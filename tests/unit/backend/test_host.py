"""Native code respects the process that it runs in: its stacks, its signals and its memory."""

import platform
import subprocess
import sys

import numpy as np
import pytest

from vecdialect import jit
from vecdialect.backend.native import cpython

FILL = """func.func @f(%m: memref<?xi32>, %x: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %m, %c0 : memref<?xi32>
  scf.for %i = %c0 to %n step %c1 { memref.store %x, %m[%i] : memref<?xi32> }
  return
}"""


def output_of(script, text):
    """In a subprocess, since a failure may end the process. The script finds the program in `text`."""
    script = "import sys, vecdialect\ntext = sys.stdin.read()\n" + script
    done = subprocess.run([sys.executable, "-c", script], input=text, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.splitlines()


def test_code_stays_inside_the_stack_of_its_thread():
    text = """func.func @depth(%n: index) -> index {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %done = arith.cmpi eq, %n, %c0 : index
      %r = scf.if %done -> index { scf.yield %c0 : index } else {
        %m = arith.subi %n, %c1 : index
        %k = func.call @depth(%m) : (index) -> index
        %s = arith.addi %k, %c1 : index
        scf.yield %s : index
      }
      return %r : index
    }
    // -----
    func.func @frame(%i: index) -> index {
      %m = memref.alloca() : memref<16000xindex>
      memref.store %i, %m[%i] : memref<16000xindex>
      %r = memref.load %m[%i] : memref<16000xindex>
      return %r : index
    }
    func.func @caller(%i: index) -> index {
      %r = func.call @frame(%i) : (index) -> index
      return %r : index
    }"""
    script = """
import threading, numpy
recursive, large = map(vecdialect.jit, text.split("// -----"))
def attempt(function, n):
    outcomes = set()
    for given in (n, numpy.array(n)):  # both entries
        try:
            outcomes.add(str(function(given)))
        except vecdialect.LocatedError as error:
            outcomes.add(error.message)
    print(*outcomes)
for kilobytes, function, n in [
    (128, recursive.depth, 100), (128, recursive.depth, -1), (16384, recursive.depth, 100_000),
    (128, large.frame, 7), (128, large.caller, 7), (512, large.caller, 7),
]:
    threading.stack_size(kilobytes << 10)
    thread = threading.Thread(target=attempt, args=(function, n))
    thread.start()
    thread.join()
"""
    too_deep, too_small = "calls nest too deeply for this thread's stack", "this thread's stack is too small"
    assert output_of(script, text) == ["100", too_deep, "100000", f"{too_small} for @frame", too_deep, "7"]


@pytest.mark.skipif(platform.machine() != "x86_64", reason="other platforms have no stacks this small")
def test_llvm_does_not_run_on_a_stack_that_it_would_overflow():
    script = """
import threading
f = vecdialect.jit(text).f
def attempt():
    try:
        f([1, 2])  # its entry is compiled on the first call
    except vecdialect.LocatedError as error:
        print(error.message)
threading.stack_size(32 << 10)
threading.Thread(target=attempt).start()
"""
    assert "too small to compile" in output_of(script, "func.func @f(%v: vector<2xi8>) { return }")[0]


@pytest.mark.skipif(sys.platform == "win32", reason="needs an interval timer")
def test_a_signal_stops_a_loop_that_prints_wherever_it_arrives():
    text = """func.func @f(%n: index) {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      scf.for %i = %c0 to %n step %c1 { vector.print %i : index }
      return
    }"""
    script = """
import contextlib, io, signal
f, stopped = vecdialect.jit(text).f, 0
signal.signal(signal.SIGALRM, signal.default_int_handler)
with contextlib.redirect_stdout(io.StringIO()):
    f(1)
    for trial in range(200):
        try:
            signal.setitimer(signal.ITIMER_REAL, 0.001 + trial / 1e6)
            f(100_000)
            break
        except KeyboardInterrupt:
            stopped += 1
print(stopped)
"""
    assert output_of(script, text) == ["200"]


@pytest.mark.skipif(sys.platform != "linux", reason="reads the resident memory as Linux reports it")
def test_a_dropped_module_gives_its_memory_back():
    script = """
import gc, resource
gc.freeze()
def resident_after(compiles):
    for i in range(compiles):
        vecdialect.jit(text).f
        if i % 10 == 9:
            gc.collect()
    return int(open("/proc/self/statm").read().split()[1]) * resource.getpagesize()
before = resident_after(20)
print((resident_after(40) - before) // 40)
"""
    assert int(*output_of(script, FILL)) < 10_000


def test_the_offsets_of_fields_hold_here():
    assert cpython.offsets_hold()


@pytest.mark.parametrize("name", ["DATA", "RANK", "DTYPE", "FLAGS", "SCALAR_TYPE", "BYTE_ORDER"])
def test_no_field_is_read_if_an_offset_is_wrong(name, monkeypatch, request):
    monkeypatch.setattr(cpython, name, getattr(cpython, name) - 8)
    cpython.offsets_hold.cache_clear()
    request.addfinalizer(cpython.offsets_hold.cache_clear)
    assert not cpython.offsets_hold()
    data = np.zeros(3, np.int32)
    jit(FILL).f(data, 7)
    assert data.tolist() == [7, 7, 7]
