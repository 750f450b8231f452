"""Runs the command under test, with IR on its standard input and output."""

import os
import re
import shlex
import shutil
import signal
from collections.abc import Iterator, Sequence
from contextlib import suppress
from subprocess import PIPE, CompletedProcess, Popen, TimeoutExpired
from time import monotonic
from typing import NamedTuple

from vecdialect.cli.checking.processes import ending, unwinding_on_signals
from vecdialect.cli.common import MARKER
from vecdialect.ir.diagnostics import LocatedError, Source

_OPT_DRIVER = re.compile(r".+-opt(-\d+)?")
_SPLIT = "--split-input-file"
_PATIENCE = 4
"""A run on many inputs may take this many times as long as the slowest so far."""
_MAX_SHOWN_LINES, _MAX_SHOWN_COLUMNS = 8, 200


class Failure(NamedTuple):
    reason: str


class Tool:
    def __init__(self, command: str, timeout: float) -> None:
        try:
            self.words, self.timeout = shlex.split(command), timeout
        except ValueError as error:
            raise LocatedError(f"cannot split --tool into words: {str(error).lower()}") from None
        if not self.words or not shutil.which(self.words[0]):
            raise LocatedError(f"cannot find a program to run in --tool {command!r}")
        self._is_told_to_split = _SPLIT in self.words or _SPLIT[1:] in self.words
        self.can_split = self._is_told_to_split or bool(
            _OPT_DRIVER.fullmatch(os.path.basename(self.words[0]))
        )
        """Whether one run can take many inputs. Starting `mlir-opt` costs more than a small input does."""
        self._slowest = 0.0

    def outputs(self, inputs: Sequence[Source]) -> Iterator[str | Failure]:
        """What it prints for each. A failure is always that of a run on that input alone."""
        together = self._together([source.text for source in inputs]) or [""] * len(inputs)
        return (text if text.strip() else self._alone(source) for source, text in zip(inputs, together))

    def _together(self, texts: Sequence[str]) -> list[str] | None:
        """The output of one run, in pieces, of which those that it refused are empty."""
        if not self.can_split or len(texts) < 2 or any(MARKER in text for text in texts):
            return None
        # If it hangs, each input is tried alone and with the full time, so there is no need to wait long.
        patience = min(self.timeout, _PATIENCE * self._slowest or self.timeout)
        words, start = self.words + [_SPLIT] * (not self._is_told_to_split), monotonic()
        done = self._run(words, f"\n{MARKER}\n".join(texts), patience)
        if isinstance(done, Failure):
            return None
        self._slowest = max(self._slowest, monotonic() - start)
        pieces = re.split(rf"(?m)^{MARKER}\n", done.stdout)
        refused = not all(piece.strip() for piece in pieces)
        return pieces if len(pieces) == len(texts) and done.returncode in (0, int(refused)) else None

    def _alone(self, source: Source) -> str | Failure:
        # With these blank lines, its messages give the lines of the user's file.
        done = self._run(self.words, "\n" * (source.first_line - 1) + source.text, self.timeout)
        if isinstance(done, Failure):
            return done
        if done.returncode == 0 and done.stdout.strip():
            return done.stdout
        outcome = ending(done.returncode) if done.returncode else "printed nothing"
        said = done.stderr.replace("<stdin>", source.name).splitlines()[:_MAX_SHOWN_LINES]
        return Failure("\n  ".join([f"the tool {outcome}", *(line[:_MAX_SHOWN_COLUMNS] for line in said)]))

    def _run(self, words: list[str], text: str, timeout: float) -> CompletedProcess[str] | Failure:
        """It gets a session of its own, so that its children can be killed with it."""
        with unwinding_on_signals():
            try:
                process = Popen(
                    words,
                    stdin=PIPE,
                    stdout=PIPE,
                    stderr=PIPE,
                    encoding="utf-8",
                    errors="surrogateescape",
                    start_new_session=True,
                )
            except OSError as error:
                return Failure(f"the tool cannot be started: {error.strerror}")
            with process:
                try:
                    output, errors = process.communicate(text, timeout)
                except TimeoutExpired:
                    return Failure(f"the tool did not end within {timeout:g} s; see --timeout")
                finally:
                    with suppress(ProcessLookupError, PermissionError):
                        os.killpg(process.pid, signal.SIGKILL)
        return CompletedProcess(words, process.returncode, output, errors)
