"""Install the last commit from a wheel and from a git URL, outside the checkout, and recognise a clip with each.

Usage: python benchmarks/installs.py PYTHON... [--oldest-dependencies]

Give the oldest and the newest Python that are supported. Each install takes a minute or two, and about 1 GB.
"""

import argparse
import json
import re
import shutil
import subprocess
import sys
import tempfile
import tomllib
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
URL = f"git+{ROOT.as_uri()}"
SHIPPED = ["commandasr/py.typed", "licenses/LICENSE", "licenses/NOTICE", "grammars/home.yaml", "templates/report.html"]


def run(*command: object, folder: Path) -> str:
    done = subprocess.run(list(map(str, command)), cwd=folder, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"failed: {command}\n{done.stdout}{done.stderr}")
    return done.stdout.strip()


def build_wheel(folder: Path) -> Path:
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", URL, folder=folder)
    [wheel] = folder.glob("*.whl")
    names = zipfile.ZipFile(wheel).namelist()
    if missing := [end for end in SHIPPED if not any(name.endswith(end) for name in names)]:
        sys.exit(f"the wheel lacks {missing}")
    print(f"{wheel.name}: {len(names)} files, {wheel.stat().st_size / 1000:.0f} kB", flush=True)
    return wheel


def oldest_dependencies() -> list[str]:
    wanted = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["dependencies"]
    return [re.sub(r">=([\d.]+),<[\d.]+", r"==\1", each) for each in wanted]


def try_install(python: str, label: str, *requirements: object) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder, programs = Path(name), Path(name, "venv", "bin")
        run(python, "-m", "venv", "venv", folder=folder)
        run(programs / "pip", "install", "--no-compile", *requirements, folder=folder)
        clip = shutil.copy(ROOT / "examples" / "command.wav", folder)
        arguments = ["recognize", "home", clip, "--model", "small", "--threads", 1, "--json"]
        result = json.loads(run(programs / "commandasr", *arguments, folder=folder))
        print(f"{run(python, '-V', folder=folder)}, {label}: {result['intent']} {result['slots']}", flush=True)
        if result["intent"] != "SetLight":
            sys.exit("the clip was not recognised")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pythons", nargs="+", metavar="PYTHON")
    parser.add_argument("--oldest-dependencies", action="store_true", help="also try them, on the first Python")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        wheel = build_wheel(Path(folder))
        for python in options.pythons:
            try_install(python, "wheel", wheel)
            try_install(python, "git URL", URL)
        if options.oldest_dependencies:
            try_install(options.pythons[0], "oldest dependencies", wheel, *oldest_dependencies())


if __name__ == "__main__":
    main()
