"""Fails unless every canonical and lowering rule has a proved firing, among those in the given folder."""

import sys
from collections import defaultdict
from pathlib import Path

from vecdialect.definition.op_table import modules_of
from vecdialect.rewriting.rule_set import rules_in
from vecdialect.rules.canonical import all_rules

# These must still fire, and are tested.
REASONS = {
    "a loop whose trip count is an input is not unrolled": "compose_bounds needless_iter_args",
    "it works on all elements of a dynamic shape": "dim_of_linalg_result",
    "the solver takes too long to divide by an input": "delinearize_to_arith divide_what_was_multiplied",
    "the solver lacks it for narrow floats": "emulated_fma emulated_vector_fma emulated_integer_to_float",
    "it drops a rounding, as its fast-math flags allow": "extend_rounded_float",
    "it prints the same text in other pieces": "print_to_scalars",
    "it needs the bytes or the address of memory": "dealloc_to_branches view_of_constant_sizes",
    "its inputs are structs or functions": (
        "call_of_constant extractvalue_of_extractvalue extractvalue_of_insertvalue"
    ),
    "the ops cannot run apart from their function": (
        "allocation_of_constant_sizes conversion_undone index_of_single_trip"
    ),
}

verdicts = defaultdict(set)
for file in Path(sys.argv[1]).iterdir():
    for name, verdict in map(str.split, file.read_text().splitlines()):
        verdicts[name].add(verdict)

rules = dict.fromkeys((*all_rules(), *rules_in(*modules_of("vecdialect.lowering"))))
excused = {name for names in REASONS.values() for name in names.split()}
faults = [f"{name} is in the list of reasons, but is no rule" for name in excused - {r.name for r in rules}]
for rule in rules:
    if not verdicts[rule.name]:
        faults.append(f"{rule.function.__module__}.{rule.name} fires in no test under tests/mlir")
    elif "PROVED" not in verdicts[rule.name] and rule.name not in excused:
        faults.append(f"{rule.function.__module__}.{rule.name} fires, but is never proved")
if faults:
    sys.exit("\n".join(faults))
proved = sum("PROVED" in verdicts[rule.name] for rule in rules)
print(
    f"Each of the {len(rules)} canonical and lowering rules fired and was checked, and {proved} were proved."
)
