"""Runs the named benchmarks, or all of them, each in a process of its own."""

import subprocess
import sys
from pathlib import Path


def main() -> int:
    files = sorted(Path(__file__).parent.glob("[a-z]*.py"))
    names = sys.argv[1:] or [file.stem for file in files if "\ndef main(" in file.read_text()]
    failed = False
    for name in names:
        print(f"\n## {name}\n", flush=True)
        command = [sys.executable, "-c", f"from benchmarks.{name} import main; main()"]
        failed |= subprocess.run(command, check=False).returncode != 0
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
