from pathlib import Path
from types import SimpleNamespace

import pytest

from vecdialect.cli import check as command


@pytest.fixture
def check(tmp_path, monkeypatch, capfd):
    """Runs `vec-check` in this process and an empty folder, after writing `files` there."""
    monkeypatch.chdir(tmp_path)

    def run(*words, files=None):
        for name, text in (files or {}).items():
            Path(name).parent.mkdir(exist_ok=True)
            Path(name).write_bytes(text.encode())
            Path(name).chmod(0o755)
        status = command.run(["--timeout=100", *words])  # whatever the load on the machine
        out, err = capfd.readouterr()
        return SimpleNamespace(status=status, out=out, err=err)

    return run
