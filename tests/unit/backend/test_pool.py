"""The pool's threads, beside Python's, and through forks, signals and the end of the process."""

import gc
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

from vecdialect import LocatedError, jit
from vecdialect.backend.native import cores, pool
from vecdialect.backend.native.engine import Code

# In @meet, each iteration raises its flag and waits for all: it ends only if each has a thread of its own.
# Iteration i then nests i * %depth calls. Each allocates memory that it does not free.
TEXT = """
func.func @fill(%m: memref<?xi64>) {
  %c0 = arith.constant 0 : index
  %n = memref.dim %m, %c0 : memref<?xi64>
  scf.forall (%i) in (%n) {
    %x = arith.index_cast %i : index to i64
    memref.store %x, %m[%i] : memref<?xi64>
  }
  return
}
func.func @nest(%depth: index) {
  %c1 = arith.constant 1 : index
  %more = arith.cmpi sgt, %depth, %c1 : index
  scf.if %more {
    %less = arith.subi %depth, %c1 : index
    func.call @nest(%less) : (index) -> ()
    func.call @nest(%c1) : (index) -> ()
  }
  return
}
func.func @meet(%flags: memref<8xi8>, %word: !llvm.ptr, %n: index, %wanted: i64,
                %depth: index, %bytes: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %one = arith.constant 1 : i8
  scf.forall (%i) in (%n) {
    %t = memref.alloc(%bytes) : memref<?xi8>
    memref.store %one, %t[%c0] : memref<?xi8>
    memref.store %one, %flags[%i] : memref<8xi8>
    scf.while : () -> () {
      %all = llvm.load volatile %word : !llvm.ptr -> i64
      %waits = arith.cmpi ne, %all, %wanted : i64
      scf.condition(%waits)
    } do {
      scf.yield
    }
    %own = arith.muli %i, %depth : index
    func.call @nest(%own) : (index) -> ()
  }
  return
}"""


def meet(compiled, count, *, others=0, depth=0, size=1, flags=None):
    """The call also waits for the flags of `others`."""
    flags = np.zeros(8, np.int8) if flags is None else flags
    wanted = int.from_bytes(b"\1" * (count + others), "little")
    compiled.meet(flags, flags.view(np.int64), count, wanted, depth, size)


def fills(compiled, size=400_000):
    compiled.fill(data := np.zeros(size, np.int64))
    return (data == np.arange(size)).all()


@pytest.fixture(scope="module")
def compiled():
    return jit(TEXT, threads=3)


def test_iterations_run_at_once(compiled):
    meet(compiled, 3, flags=(flags := np.zeros(8, np.int8)))
    assert flags.sum() == 3


def test_a_worker_nests_calls_as_deeply_as_the_caller_and_no_deeper(compiled):
    meet(compiled, 2, depth=5000)
    with pytest.raises(LocatedError, match="calls nest too deeply"):
        meet(compiled, 2, depth=10**9)


def test_python_threads_may_call_at_once(compiled):
    with ThreadPoolExecutor(4) as callers:
        assert all(callers.map(fills, [compiled] * 24))


def test_a_module_may_be_collected_while_workers_wait():
    for _ in range(2):
        assert fills(jit(TEXT, threads=3))
        gc.collect()


SCRIPT = """
import os, signal, threading, time
import llvmlite.binding
from test_pool import *

def tasks():
    return set(os.listdir("/proc/self/task"))

def status(task, field):
    return Path(f"/proc/self/task/{task}/status").read_text().split(field + ":")[1].split()[0]

def wait_until(condition):
    while not condition():
        time.sleep(0.001)

def begin_call():
    flags = np.zeros(8, np.int8)
    threading.Thread(target=lambda: meet(compiled, 2, others=1, flags=flags), daemon=True).start()
    wait_until(lambda: flags.sum() == 2)
    return flags

compiled, before = jit(TEXT, threads=3), tasks()
assert fills(compiled, 100) and tasks() == before
print("small loops start nothing")

threading.stack_size(1 << 18)
assert fills(compiled) and threading.stack_size() == 1 << 18 and threading.active_count() == 1
assert len(workers := tasks() - before) == 2
wait_until(lambda: all(status(task, "State") == "S" for task in workers))
print("workers sleep")

def fail():
    with pytest.raises(LocatedError, match="nest too deeply"):
        meet(compiled, 2, depth=10**9, size=1 << 28)
    return int(status(os.getpid(), "VmSize"))
assert max(sizes := [fail() for _ in range(6)]) - sizes[0] < 1 << 18
print("nothing leaks")

def interrupt(flags):
    wait_until(lambda: flags.sum() == 2)
    os.kill(os.getpid(), signal.SIGINT)
    flags[2] = 1
signal.signal(signal.SIGINT, signal.default_int_handler)
threading.Thread(target=interrupt, args=[flags := np.zeros(8, np.int8)]).start()
with pytest.raises(KeyboardInterrupt):
    meet(compiled, 2, others=1, flags=flags)
    time.sleep(60)
assert fills(compiled)
print("interrupted")

def compile_slowly():
    with llvmlite.binding.ffi.lib._lock:
        compiling.set()
        time.sleep(0.1)
flags, compiling = begin_call(), threading.Event()
assert fills(compiled)
threading.Thread(target=compile_slowly).start()
compiling.wait()
if (child := os.fork()) == 0:
    jit("")
    meet(compiled, 3)
    os._exit(0 if fills(compiled) else 1)
assert os.waitpid(child, 0)[1] == 0
print("forked during a call and a compilation")
print("ends during a call")
"""


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_the_life_of_a_process():
    done = subprocess.run(
        [sys.executable, "-W", "ignore", "-c", SCRIPT],
        cwd=Path(__file__).parent,
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert (done.returncode, done.stderr) == (0, ""), done.stdout
    assert done.stdout.endswith("ends during a call\n")


@pytest.mark.parametrize(
    ("machine", "cpu", "triple", "pause"),
    [("arm64", "neon", "arm64-apple-macosx", "isb"), ("AMD64", "sse", "x86_64-pc-windows-msvc", "pause")],
)
def test_the_pool_compiles_for_other_platforms(monkeypatch, machine, cpu, triple, pause):
    monkeypatch.setattr(pool.platform, "machine", lambda: machine)
    monkeypatch.setattr(cores, "_IS_LINUX", False)
    assembly = Code(pool._Pool(1 << 20).unit.text(), cpu, triple).assembly()
    assert pause in assembly and "pthread" not in assembly
