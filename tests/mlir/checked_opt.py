"""`checked_opt.py FOLDER ARGS` runs `vec-opt ARGS` and checks its rewrites, as `--verify-rewrites` does.

It lists each in FOLDER, as the rule's name and the verdict.
"""

import sys
import tempfile

from vecdialect.cli.common import run_command
from vecdialect.cli.opt import run
from vecdialect.execution.checking.rewrites import RewriteChecker


class Recorder(RewriteChecker):
    def __init__(self, file):
        super().__init__()
        self.file = file

    def after(self, rewrite):
        self.verdicts.clear()
        super().after(rewrite)
        (verdict,) = self.verdicts
        print(rewrite.rule.name, verdict.name, file=self.file)


def main():
    folder, *arguments = sys.argv[1:]
    with tempfile.NamedTemporaryFile("w", dir=folder, delete=False) as file:
        return run(arguments, [Recorder(file)])


run_command(main)
