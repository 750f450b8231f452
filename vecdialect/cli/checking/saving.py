"""`--save-inputs`: writes a counterexample as files, and tries whether `vec-run` replays it."""

import io
import os
import re
import shlex
from collections.abc import Iterator, Sequence
from contextlib import redirect_stderr, redirect_stdout
from itertools import count
from pathlib import Path
from typing import NamedTuple

import numpy as np

from vecdialect.cli import run
from vecdialect.cli.checking.cases import module_of
from vecdialect.cli.checking.results import Result
from vecdialect.cli.common import internal_error
from vecdialect.dialects.func import FuncOp
from vecdialect.execution.checking.assumptions import Assumption
from vecdialect.execution.checking.equivalence import MAX_STEPS, functions_of
from vecdialect.execution.checking.verdicts import Counterexample, Finding
from vecdialect.ir.diagnostics import LocatedError
from vecdialect.ir.layouts import has_identity_layout
from vecdialect.ir.types import is_memref
from vecdialect.semantics.core.scalars import Array

_MAX_NAME_PART = 60
_SIDES = ("before.mlir", "after.mlir")


class Saved(NamedTuple):
    folder: str
    commands: list[str]
    """For BEFORE and for AFTER."""
    caveats: list[str]
    """What the commands leave out."""


def save(result: Result, parent: Path) -> Saved:
    case, example = result.case, result.finding.counterexample
    assert case and case.after and example and result.function
    function = dict(functions_of(module_of(case.before)))[result.function]
    arrays = [_storable(np.ma.getdata(array)) for array in example.inputs]
    digits = len(str(max(len(arrays) - 1, 0)))  # so that they sort in argument order
    names = [f"arg{number:0{digits}}.npy" for number in range(len(arrays))]
    files = {name: _npy(array) for name, array in zip(names, arrays) if not array.dtype.hasobject}
    for side, source in zip(_SIDES, (case.before, case.after)):
        files[side] = source.text.encode("utf-8", "surrogateescape")
    parts = Path(result.file).stem, str(result.line), result.function
    folder = _folder_with(files, parent, "-".join(map(_safe, parts)))

    words = [f"--entry=@{function.sym_name.data}"]
    words += [
        f"--arg={folder / name if name in files else array.tolist()}" for name, array in zip(names, arrays)
    ]
    words += [f"--vscale={example.vscale}"] * (example.vscale != 1)
    words += ["--print-memrefs"] * any(map(is_memref, function.function_type.inputs))
    runs = [[str(folder / side), *words] for side in _SIDES]
    caveats = [*_left_out(function, result.finding, example), *_replay_faults(*runs)]
    return Saved(str(folder), [shlex.join(["vec-run", *words]) for words in runs], caveats)


def _storable(array: Array) -> Array:
    """A `.npy` file cannot name the small float types, nor hold integers of more than 64 bits."""
    if array.dtype.type.__module__ != "numpy":
        return array.astype(np.float32)
    if array.dtype.hasobject and all(isinstance(n, int) and -(1 << 63) <= n < 1 << 63 for n in array.flat):
        return array.astype(np.int64)
    return array


def _npy(array: Array) -> bytes:
    np.save(file := io.BytesIO(), array, allow_pickle=False)
    return file.getvalue()


def _safe(name: str) -> str:
    return re.sub(r"\W+", "_", name, flags=re.ASCII).strip("_")[:_MAX_NAME_PART] or "_"


def _folder_with(files: dict[str, bytes], parent: Path, name: str) -> Path:
    """A new folder, or one that holds just these files already. Nothing is ever overwritten."""
    folders = (parent / (f"{name}.{number}" if number > 1 else name) for number in count(1))
    try:
        parent.mkdir(parents=True, exist_ok=True)
        folder = next(folder for folder in folders if not os.path.lexists(folder) or _holds(folder, files))
        if not folder.exists():
            folder.mkdir()
            for file, data in files.items():
                (folder / file).write_bytes(data)
        return folder
    except OSError as error:
        raise LocatedError(f"cannot save the inputs in {str(parent)!r}: {error.strerror}") from None


def _holds(folder: Path, files: dict[str, bytes]) -> bool:
    if not folder.is_dir() or set(os.listdir(folder)) != set(files):
        return False
    return all((folder / name).is_file() and (folder / name).read_bytes() == files[name] for name in files)


def _left_out(function: FuncOp, finding: Finding, example: Counterexample) -> Iterator[str]:
    if Assumption.NO_POISON in finding.needs:
        yield "the files cannot say which lanes are poison"
    if Assumption.NO_ALIAS in finding.needs:
        yield "the files cannot say that arguments overlap"
    if any(is_memref(type) and not has_identity_layout(type) for type in function.function_type.inputs):
        yield "the files hold no strides or offsets, nor the memory between the elements"
    if example.globals:
        yield "vec-run starts each global as it is defined"


def _replay_faults(before: Sequence[str], after: Sequence[str]) -> Iterator[str]:
    (old, failure), (new, later_failure) = _replay(before), _replay(after)
    if failure:
        yield f"vec-run cannot replay this: {failure}"
    elif old == new and not later_failure:
        yield "vec-run does not show the difference"


def _replay(words: Sequence[str]) -> tuple[str, str]:
    """What `vec-run` prints, and its error."""
    with redirect_stdout(io.StringIO()) as output, redirect_stderr(io.StringIO()):
        try:
            run.run([*words, f"--max-steps={MAX_STEPS}"])
        except LocatedError as error:
            return output.getvalue(), error.message
        except Exception as error:
            return output.getvalue(), internal_error(error).message
    return output.getvalue(), ""
