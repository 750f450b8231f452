"""Threads that use the package together, from the first import on, get what each gets alone."""

import subprocess
import sys
from pathlib import Path

SCRIPT = """
import gc, sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
import vecdialect

def fold_and_check(path):
    before = vecdialect.parse(Path(path).read_text().partition("// -----")[0], allow_unregistered=True)
    after = vecdialect.canonicalize(before.clone())
    return vecdialect.to_text(after), str(vecdialect.check_equivalent(before, after, trials=1))

settings = sys.getrecursionlimit(), gc.isenabled()
sys.setswitchinterval(1e-5)
with ThreadPoolExecutor(8) as pool:
    together = list(pool.map(fold_and_check, sys.argv[1:]))
assert together == list(map(fold_and_check, sys.argv[1:]))
assert settings == (sys.getrecursionlimit(), gc.isenabled())
"""
NAMES = ("tensor", "memref", "arith-float", "arith-casts", "scf", "transfer", "slices", "transpose")


def test_threads_read_fold_and_check_together():
    files = [Path(__file__).parents[1] / f"mlir/rules/{name}.mlir" for name in NAMES]
    done = subprocess.run([sys.executable, "-c", SCRIPT, *files], capture_output=True, text=True, check=False)
    assert (done.returncode, done.stderr) == (0, "")
