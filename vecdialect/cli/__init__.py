"""The commands `vec-opt`, `vec-run` and `vec-check`."""

import gc
import os
import signal
from importlib import import_module


def _launch(command: str) -> None:
    """Do first what must also hold while the command's modules load."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C is silent, and stops native code too
    gc.disable()  # loading makes many objects and no garbage
    import_module(f"{__name__}.{command}").main()


def vec_opt() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # NumPy's idle threads would only spin
    _launch("opt")


def vec_run() -> None:
    _launch("run")


def vec_check() -> None:
    _launch("check")
