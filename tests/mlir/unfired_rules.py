"""Fails unless every canonical rule is among those that `checked_opt.py` listed in the given folder."""

import sys
from pathlib import Path

from vecdialect.rules.canonical import all_rules

fired = {name for file in Path(sys.argv[1]).iterdir() for name in file.read_text().split()}
unfired = [f"{rule.function.__module__}.{rule.name}" for rule in all_rules() if rule.name not in fired]
if unfired:
    sys.exit("These rules fire in no test under tests/mlir:\n  " + "\n  ".join(unfired))
print(f"Each of the {len(all_rules())} canonical rules fired, and was checked.")
