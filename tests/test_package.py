"""What a program that depends on commandasr can count on. `benchmarks/installs.py` tries the installed package."""

import ast
import builtins
import os
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import commandasr

PACKAGE = Path(commandasr.__file__).parent
CAUGHT_INSIDE = {"Refusal", "UnspellableWord"}  # they never reach a caller
PROGRAM = """
import sys
from commandasr import AudioError, Recognizer

recognizer = Recognizer(sys.argv[1], model="small", threads=1)
assert recognizer.match("turn on the hall light").intent == recognizer.recognize(sys.argv[2]).intent == "SetLight"
assert recognizer.stream().feed(bytes(32000)) == []
try:
    recognizer.recognize(sys.argv[1])
except AudioError:
    sys.exit(0)
sys.exit(1)
"""


def test_the_library_prints_nothing(home, examples):
    home.recognize(examples / "command.wav")  # the first run logs that it fetches and compiles
    command = [sys.executable, "-c", PROGRAM, examples / "lights.yaml", examples / "command.wav"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")


def test_onnx_runtime_keeps_no_telemetry(tmp_path):
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("ORT_", "XDG_"))}
    script = "import commandasr, os; assert os.environ['ORT_DISABLE_TELEMETRY'] == '1'; import onnxruntime"
    subprocess.run([sys.executable, "-c", script], env=environment | {"HOME": str(tmp_path)}, check=True)
    assert not list(tmp_path.rglob(".onnxruntime"))


def test_errors_form_one_family():
    errors = {
        name for name, value in vars(builtins).items() if isinstance(value, type) and issubclass(value, Exception)
    }
    roots = {
        node.name
        for path in PACKAGE.rglob("*.py")
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.ClassDef) and {ast.unparse(base) for base in node.bases} & errors
    }
    assert roots - CAUGHT_INSIDE == {"CommandAsrError", "InputError"}
    for name, error in vars(import_module("commandasr.errors")).items():
        if isinstance(error, type):
            assert issubclass(error, commandasr.CommandAsrError) and name in commandasr.__all__
