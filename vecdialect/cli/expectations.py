"""`--verify-diagnostics`: compares diagnostics with comments such as `// expected-error@+1 {{text}}`."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from vecdialect.ir.diagnostics import Diagnostic, LocatedError, Origin, Source
from vecdialect.ir.patterns import regex

_EXPECTED = regex(
    r"expected-(error|note|remark|warning)(-re)?[ \t]*"
    r"(?:@([+-]\d{1,9}|above|below|unknown))?[ \t]*\{\{(.*)\}\}"
)


@dataclass(eq=False, repr=False)
class _Expectation:
    severity: str
    text: str
    pattern: re.Pattern[str]
    origin: Origin


def _pattern(text: str, is_regex: bool, at: Origin) -> re.Pattern[str]:
    """Plain text, in which `-re` allows `{{regex}}` parts."""
    parts = re.split(r"\{\{(.*?)\}\}(?!\})", text) if is_regex else [text]
    try:
        return re.compile(
            "".join(f"(?:{part})" if i % 2 else re.escape(part) for i, part in enumerate(parts))
        )
    except re.error as error:
        raise LocatedError(f"invalid regex: {error.msg}", at) from None


def _expectations(source: Source) -> dict[int | None, list[_Expectation]]:
    """By the line that each is about. `@above` and `@below` skip other expectations."""
    found = [(match, Origin(source, match.start())) for match in _EXPECTED.finditer(source.text)]
    taken = {origin.line_and_column()[0] for _, origin in found}
    by_line = defaultdict[int | None, list[_Expectation]](list)
    for match, origin in found:
        severity, is_regex, place, text = match.groups()
        line = origin.line_and_column()[0]
        if place in ("above", "below"):
            while line in taken:
                line += 1 if place == "below" else -1
        else:
            line = None if place == "unknown" else line + int(place or 0)
        by_line[line].append(_Expectation(severity, text, _pattern(text, bool(is_regex), origin), origin))
    return by_line


def mismatches(source: Source, produced: Sequence[Diagnostic]) -> Iterator[Diagnostic]:
    """An error for each diagnostic that was not expected, and for each expected one that did not come."""
    by_line, met = _expectations(source), set[_Expectation]()
    for diagnostic in produced:
        line = None if diagnostic.origin is None else diagnostic.origin.line_and_column()[0]
        fitting = [
            expected
            for expected in by_line.get(line, ())
            if expected.severity == diagnostic.severity and expected.pattern.search(diagnostic.message)
        ]
        met.update([expected for expected in fitting if expected not in met][:1])
        if not fitting:
            message = f"unexpected {diagnostic.severity}: {diagnostic.message}"
            yield Diagnostic("error", message, diagnostic.origin)
    for expectations in by_line.values():
        for expected in expectations:
            if expected not in met:
                message = f'expected {expected.severity} "{expected.text}" was not produced'
                yield Diagnostic("error", message, expected.origin)
