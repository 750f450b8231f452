"""Writes docs/ops.md and docs/rules.md from the code. `make docs` runs it; a test holds the pages to it."""

import inspect
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from vecdialect import ops
from vecdialect.definition.fields import Field
from vecdialect.definition.op import Op
from vecdialect.rewriting.rule import Rule
from vecdialect.rules.canonical import all_rules

DOCS = Path(__file__).parents[1] / "docs"
NOTICE = "<!-- Generated from the code by `make docs`. -->"
OPS_HEADING = f"""# Ops

{NOTICE}

The ops of the vector dialect, with their classes in `vecdialect.ops`. A constructor takes a value, or an
op with one result, for each operand. Each field is an attribute of the op, and a [rule](add-a-rule.md)
names operands as these tables do. `tests/mlir/ops/syntax.mlir` shows each op's syntax.
"""
RULES_HEADING = f"""# Rules

{NOTICE}

The {len(all_rules())} rules of `--canonicalize`, by their file in `vecdialect/rules`. A rule's name is the
one that `--trace-rewrites` and `--mlir-pass-statistics` show and that `disable-patterns` takes."""
COUNTS = {"one": "", "optional": "optional ", "many": "variadic "}


def cell(text: str) -> str:
    return text.replace("|", "\\|")


def field_row(field: Field) -> str:
    allowed = field.kind.summary if field.kind else field.constraint.summary
    if field.like is not None:
        allowed = f"{'follows from' if field.like.transform else 'the type of'} `{field.like.field}`"
    if field.role == "region":
        allowed = "one block"
    return f"| `{field.name}` | {COUNTS[field.count]}{field.role} | {allowed} |"


def op_section(kind: type[Op]) -> Iterator[str]:
    parameters = list(inspect.signature(kind.__init__).parameters.values())[1:]
    bare = inspect.Signature([each.replace(annotation=each.empty) for each in parameters])
    constructor = str(bare).replace("<CombiningKindFlag.ADD: 'add'>", "Kind.ADD")
    constructor = constructor.replace("<Punctuation.NEWLINE: 'newline'>", "Punctuation.NEWLINE")
    yield from (f"## {kind.name}", "", inspect.getdoc(kind) or "", "", f"`{kind.__name__}{constructor}`", "")
    yield from ("| Field | Role | Holds |", "|---|---|---|", *map(field_row, kind.layout.fields.values()), "")


def ops_page() -> Iterator[str]:
    yield OPS_HEADING
    kinds = [kind for kind in map(vars(ops).__getitem__, ops.__all__) if "name" in vars(kind)]
    for kind in sorted(kinds, key=lambda kind: kind.name):
        yield from op_section(kind)


def names(kinds: tuple[type, ...]) -> str:
    listed = [getattr(kind, "name", f"any `{kind.__name__}`") for kind in kinds]
    return ", ".join(listed if len(listed) < 5 else [*listed[:3], "…"])


def family(rule: Rule) -> str:
    return rule.function.__module__.split(".")[2]


def rules_page() -> Iterator[str]:
    yield RULES_HEADING
    for name, rules in groupby(all_rules(), family):
        yield from ("", f"## {name}", "", "| Rule | Root | Law |", "|---|---|---|")
        for rule in rules:
            yield f"| `{rule.name}` | {names(rule.roots)} | `` {cell(rule.law)} `` |"


def pages() -> dict[Path, str]:
    return {
        DOCS / name: "\n".join(lines).rstrip() + "\n"
        for name, lines in (("ops.md", ops_page()), ("rules.md", rules_page()))
    }


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")
