import os
import resource
import shutil
import subprocess
import sys
from contextlib import contextmanager

import pytest


@pytest.fixture
def python(tmp_path):
    """Starts a script in a process of its own. Root is made to obey files' permissions."""
    as_user = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"] if os.geteuid() == 0 else []
    if as_user and not (shutil.which("setpriv") and subprocess.run([*as_user, "true"]).returncode == 0):
        pytest.skip("as root, these tests need setpriv")
    started = []

    def python(script, *arguments, **variables):
        command = [*as_user, sys.executable, "-B", "-c", script, *map(str, arguments)]
        environment = os.environ | {name: str(value) for name, value in variables.items()}
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        started.append(subprocess.Popen(command, cwd=tmp_path, env=environment, text=True, **pipes))
        return started[-1]

    yield python
    for process in started:
        process.kill()
        process.wait()


@pytest.fixture
def full_disk():
    @contextmanager
    def full_disk(room=100):
        """No file can grow past `room` bytes."""
        before = resource.getrlimit(resource.RLIMIT_FSIZE)
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, before[1]))
        try:
            yield
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, before)

    return full_disk
