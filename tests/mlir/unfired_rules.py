"""Fails unless `checked_opt.py` has listed each rule of the public passes in the given folder."""

import sys
from pathlib import Path

from vecdialect.definition.op_table import modules_of
from vecdialect.lowering.vector import emulated
from vecdialect.rewriting.rule_set import rules_in
from vecdialect.rules.canonical import all_rules

# Only native code has emulated types, and tests/unit/backend sees that its rules fire.
modules = [module for module in modules_of("vecdialect.lowering.vector") if module is not emulated]
lowering = rules_in(*modules)
fired = {name for file in Path(sys.argv[1]).iterdir() for name in file.read_text().split()}
unfired = [
    f"{rule.function.__module__}.{rule.name}" for rule in (*all_rules(), *lowering) if rule.name not in fired
]
if unfired:
    sys.exit("These rules fire in no test under tests/mlir:\n  " + "\n  ".join(unfired))
print(f"Each of the {len(all_rules())} canonical and {len(lowering)} lowering rules fired, and was checked.")
