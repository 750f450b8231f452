import subprocess
import sysconfig
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture
def command(tmp_path):
    """Runs an installed command in an empty folder: `command("vec-opt", "--cse", stdin=text)`."""

    def run(name, *arguments, stdin=""):
        words = [Path(sysconfig.get_path("scripts"), name), *arguments]
        return subprocess.run(words, input=stdin, capture_output=True, text=True, cwd=tmp_path, check=False)

    return run
