"""Runs the drivers without a container. Temporary folders stand for the workspace and the image's libraries."""

import os
import pathlib
import shutil
import socket
import subprocess
import sys
import tempfile
import unittest
from collections import namedtuple

DRIVERS = pathlib.Path(__file__).resolve().parents[3] / "containers/python/drivers"
FRESH_LINE = b"\xff\xfe\x1e\xfd"
WAIT_SECONDS = 120

Result = namedtuple("Result", "code stdout stderr")


def text_of(output):
    """As the server shows it."""
    first, *rest = output.split(FRESH_LINE)
    for part in rest:
        first += (b"" if not first or first.endswith(b"\n") else b"\n") + part
    return first.decode()


class DriverTest(unittest.TestCase):
    def setUp(self):
        self.root = pathlib.Path(tempfile.mkdtemp()).resolve()
        self.addCleanup(shutil.rmtree, self.root)
        self.workspace, self.image, self.drivers = (self.root / name for name in ("workspace", "image", "drivers"))
        self.workspace.mkdir()
        self.image.mkdir()
        shutil.copytree(DRIVERS, self.drivers)
        places = self.drivers / "_code_sandbox/places.py"
        for name in ("tmp", "workspace"):
            places.write_text(places.read_text().replace(f'"/{name}"', repr(f"{self.root}/{name}")))
        self.environment = {
            "PATH": os.defpath,
            "HOME": f"{self.root}/tmp",
            "PYTHONPATH": f"{self.drivers}:{self.image}",
            "PYTHONUNBUFFERED": "1",
            "PYTHONDONTWRITEBYTECODE": "1",
            "PYTHONUTF8": "1",
        }

    def write(self, files, folder=None):
        for name, text in files.items():
            path = (folder or self.workspace) / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)

    def python(self, *arguments, folder="."):
        """As a command does."""
        done = subprocess.run([sys.executable, *arguments], cwd=self.workspace / folder, env=self.environment,
                              capture_output=True, timeout=WAIT_SECONDS)
        return Result(done.returncode, done.stdout.decode(), done.stderr.decode())

    def interpreter(self, *arguments, **variables):
        started = Interpreter(self, arguments or ["cells.py"], variables)
        self.addCleanup(started.close)
        return started

    def one_shot(self, code, **variables):
        self.write({"main.py": code})
        return self.interpreter("script.py", f"{self.workspace}/main.py", **variables).finish()

    def assertPrints(self, result, stdout):
        self.assertEqual(result, Result(0, stdout, ""))


class Interpreter:
    """Plays the supervisor's part, with files for its pipes."""

    def __init__(self, test, arguments, variables):
        self.files = [tempfile.TemporaryFile(buffering=0) for _ in range(5)]
        self.turns, their_turns = socket.socketpair()
        self.turns.settimeout(WAIT_SECONDS)

        def place_descriptors():
            import fcntl

            copies = [fcntl.fcntl(one, fcntl.F_DUPFD_CLOEXEC, 100) for one in (*self.files, their_turns)]
            for number, copy in enumerate(copies):
                os.dup2(copy, number)

        with their_turns:
            self.process = subprocess.Popen(
                [sys.executable, f"{test.drivers}/{arguments[0]}", *arguments[1:]], cwd=test.workspace,
                env={**test.environment, **variables}, close_fds=False, preexec_fn=place_descriptors)
        if "SANDBOX_PRELOAD" in variables:
            test.assertEqual(self.turns.recv(1), b"\0", "the spare says that it is ready")

    def cell(self, code, stdin=""):
        for file, text in ((self.files[0], stdin), (self.files[4], code)):
            file.seek(0)
            file.truncate()
            file.write(text.encode())
            file.seek(0)
        self.turns.send(b"\0")
        answer = self.turns.recv(1)
        return self.result(answer[0] if answer else None)

    def finish(self):
        return self.result(self.process.wait(WAIT_SECONDS))

    def result(self, code):
        texts = []
        for file in self.files[1:3]:
            file.seek(0)
            texts.append(text_of(file.read()))
            file.seek(0)
            file.truncate()
        return Result(code, *texts)

    def close(self):
        self.process.kill()
        self.process.wait()
        for one in (*self.files, self.turns):
            one.close()
