"""What there is to check: the pieces of files, pairs of files, or random programs."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from xdsl.dialects.builtin import ModuleOp

from vecdialect.cli.common import MARKER, read_source, split_source
from vecdialect.definition.verifier import verify
from vecdialect.dialects.registry import new_context, read_module
from vecdialect.execution.checking.random_programs.programs import generate
from vecdialect.ir.diagnostics import LocatedError, Origin, Source


@dataclass(frozen=True, eq=False)
class Case:
    """One module, before and after."""

    before: Source
    after: Source | None = None
    """None if the tool is to make it."""
    trouble: str = ""
    """Why it cannot be checked, if that is known already."""
    pass_name: str = ""
    """In a dump, the pass that made `after`. Findings then point there."""
    unknown_symbols: Sequence[str] = ()
    """Those that a dump uses and never shows."""

    @property
    def source(self) -> Source:
        """The text that findings point into."""
        return self.after if self.after and self.pass_name else self.before


def _pieces(source: Source, split: bool) -> list[Source]:
    """The markers are blanked, since a tool might split at them."""
    if not split:
        return [source]
    blanked = re.compile(rf"\A([ \t]*){MARKER}")
    return [replace(piece, text=blanked.sub(r"\1//", piece.text)) for piece in split_source(source)]


def _files(path: str) -> list[str]:
    """Folders that cannot be listed are among them, so that they are reported."""
    if path == "-" or not os.path.isdir(path):
        return [path]
    errors: list[OSError] = []
    folders = os.walk(path, onerror=errors.append)
    files = [os.path.join(folder, name) for folder, _, names in folders for name in names]
    return sorted(
        [*(file for file in files if file.endswith(".mlir")), *(error.filename for error in errors)]
    )


def file_cases(paths: Sequence[str], split: bool) -> Iterator[Case]:
    for path in paths:
        if not (files := _files(path)):
            yield Case(Source("", path), trouble="the folder holds no .mlir file")
        for file in files:
            try:
                yield from map(Case, _pieces(read_source(file), split))
            except LocatedError as error:
                yield Case(Source("", file), trouble=error.message)


def pair_cases(before: str, after: str, split: bool) -> list[Case]:
    if before == after == "-":
        raise LocatedError("only one of BEFORE and AFTER can be standard input")
    sources = [read_source(path) for path in (before, after)]
    for source in sources:
        if not source.text.strip():  # as a tool that crashed leaves it
            raise LocatedError("the file is empty", Origin(source, 0))
    old, new = (_pieces(source, split) for source in sources)
    if len(old) != len(new):
        raise LocatedError(f"BEFORE has {len(old)} pieces, but AFTER has {len(new)}")
    return list(map(Case, old, new))


def random_cases(seeds: range) -> Iterator[Case]:
    return (Case(Source(generate(seed).text, f"<random {seed}>")) for seed in seeds)


def module_of(source: Source) -> ModuleOp:
    module = read_module(source, new_context(allow_unregistered=True))
    verify(module)
    return module
