"""Writes a file whole or not at all."""

import os
from pathlib import Path
from typing import IO, Any

from vecdialect.ir.diagnostics import LocatedError
from vecdialect.ir.patterns import regex

_OPEN_STREAM = regex(r"/dev/std(out|err)|/(dev|proc/\w+)/fd/\d+")


def refuse_terminal(stream: IO[Any]) -> None:
    if stream.isatty():
        raise LocatedError("an object file is not written to a terminal; name a file with -o")


def write_whole(path: str, contents: str | bytes) -> None:
    """Write beside the file, then rename, so that a failure leaves the old file as it was."""
    data = contents.encode("utf-8", "surrogateescape") if isinstance(contents, str) else contents
    try:
        given = Path(path)
        names_folder = os.path.basename(path) in ("", ".", "..")  # `Path` would drop the `/` of `new/`
        if names_folder or _OPEN_STREAM.fullmatch(path) or (given.exists() and not given.is_file()):
            with open(path, "ab") as stream:  # a device or a pipe cannot be replaced, and a folder fails
                if isinstance(contents, bytes):
                    refuse_terminal(stream)
                stream.write(data)
            return
        target = Path(os.path.realpath(given))
        draft = target.with_name(f".vec-opt-{os.urandom(6).hex()}.tmp")
        try:
            with draft.open("xb") as file:
                if target.exists():
                    # A read-only file is refused, though its folder may allow a rename.
                    target.open("ab").close()
                    draft.chmod(target.stat().st_mode)
                file.write(data)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise LocatedError(f"cannot write output file {path!r}: {error.strerror}") from None
