"""`checked_opt.py FOLDER ARGS` runs `vec-opt --verify-rewrites ARGS`, and lists the fired rules in FOLDER."""

import sys
import tempfile

from vecdialect.cli.common import run_command
from vecdialect.cli.opt import run
from vecdialect.rewriting.rewriter import Listener


class Recorder(Listener):
    def __init__(self, file):
        self.file = file

    def after(self, rewrite):
        print(rewrite.rule.name, file=self.file)


def main():
    folder, *arguments = sys.argv[1:]
    with tempfile.NamedTemporaryFile("w", dir=folder, delete=False) as file:
        return run(["--verify-rewrites", *arguments], [Recorder(file)])


run_command(main)
