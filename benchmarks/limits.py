"""Gives the command line small files that stand for huge ones. Each must be refused soon, with its limit named.

Usage: python benchmarks/limits.py [NAME...]
"""

import gzip
import os
import resource
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).parents[1]
sys.path.insert(0, str(ROOT))

from tests.grammar.explosions import EXPLOSIONS  # noqa: E402

MOST_SECONDS, MOST_BYTES = 20, 2 << 30  # of CPU time, and of address space


def cases(folder: Path) -> Iterator[tuple[str, list[object], str]]:
    """A name, the arguments, and words of the refusal."""
    for name, (suffix, text, words) in EXPLOSIONS.items():
        (path := folder / f"grammar.{suffix}").write_text(text, "utf-8")
        yield name, ["match", path, "go"], words
    for number in range(1000):
        rule = f"import <g{(number + 1) % 1000}.*>; public <r{number}> = go <r{(number + 1) % 1000}> on;"
        (folder / f"g{number}.gram").write_text(rule, "utf-8")
    yield "import cycle", ["match", folder / "g0.gram", "go"], "nest deeper"
    yield "endless file", ["match", "home", "go", "--lists", "/dev/zero"], "MB"
    (packed := folder / "packed.gz").write_bytes(gzip.compress(b"go " * 10**7) * 100)
    yield "gzip", ["lm", "train", packed, "-o", folder / "out.arpa"], "unpack"


def cap() -> None:
    resource.setrlimit(resource.RLIMIT_CPU, (MOST_SECONDS, MOST_SECONDS))
    resource.setrlimit(resource.RLIMIT_AS, (MOST_BYTES, MOST_BYTES))


def is_refused(name: str, arguments: list[object], words: str) -> bool:
    command = [sys.executable, str(ROOT / "cli.py"), *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, preexec_fn=cap) as process:
        assert process.stdout
        said = process.stdout.read().decode().strip()
        _, status, usage = os.wait4(process.pid, 0)
    refused = os.waitstatus_to_exitcode(status) == 2 and "limit" in said and words in said
    verdict = "refused" if refused else f"FAILED with status {os.waitstatus_to_exitcode(status)}: {said[-200:]}"
    print(f"{name:20} {usage.ru_utime + usage.ru_stime:5.1f} s {usage.ru_maxrss / 1024:5.0f} MB  {verdict}", flush=True)
    return refused


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        verdicts = [is_refused(*case) for case in cases(Path(folder)) if case[0] in (sys.argv[1:] or case)]
    sys.exit(not all(verdicts))


if __name__ == "__main__":
    main()
