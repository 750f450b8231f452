"""The commands `vec-opt`, `vec-run`, `vec-check` and `vec-train`."""

import gc
import os
import signal

from vecdialect.cli.startup import defer_assembly_formats, defer_dataclass_methods, hash_by_identity


def _prepare() -> None:
    """Each command is imported after this, since it must also hold while the command's modules load."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C is silent, and stops native code too
    gc.disable()  # loading makes many objects and no garbage
    defer_dataclass_methods()
    defer_assembly_formats()
    hash_by_identity()


def vec_opt() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # NumPy's idle threads would only spin
    _prepare()
    from vecdialect.cli.opt import main

    main()


def vec_run() -> None:
    _prepare()
    from vecdialect.cli.run import main

    main()


def vec_check() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # it forks, which threads do not survive
    _prepare()
    from vecdialect.cli.check import main

    main()


def vec_train() -> None:
    _prepare()
    from vecdialect.cli.train import main

    main()
