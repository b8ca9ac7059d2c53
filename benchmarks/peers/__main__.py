"""Runs commandasr beside other engines, and writes the tables and charts. `make benchmark` sets the peers up first."""

import argparse
import re
import time
from pathlib import Path

from corpus import SNRS

from peers.accuracy import accuracy
from peers.operators import operators
from peers.remote import versions
from peers.search import search
from peers.speed import speed

PARTS = {"accuracy": accuracy, "speed": speed, "search": search, "profile": operators}
HEADINGS = {"accuracy": "Accuracy", "speed": "Speed and memory", "search": "The search alone", "operators": "Operators"}


def provenance(options):
    processor = re.search(r"model name\s*: (.*)", facts := Path("/proc/cpuinfo").read_text())
    machine = f"{processor[1] if processor else 'An unknown processor'}, {'with' if 'vnni' in facts else 'no'} VNNI"
    return f"\n{machine}; {options.threads} threads; one in {options.every} of the held-out clips.\n"


def gather(folder):
    """One page of all the parts, whenever each was run."""
    page = [
        "# Beside the peers\n\n`make benchmark` writes this folder. [The method](../peers.md) has a page of its own.\n"
    ]
    for name, heading in HEADINGS.items():
        if (folder / f"{name}.md").is_file():
            page += [f"## {heading}\n", (folder / f"{name}.md").read_text("utf-8")]
        page += [f"![{heading}]({chart.name})\n" for chart in sorted(folder.glob(f"{name}*.svg"), reverse=True)]
    page.append(f"## Versions\n\n{', '.join(f'{package} {number}' for package, number in versions().items())}\n")
    (folder / "README.md").write_text("\n".join(page), "utf-8")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(PARTS), help=f"any of {', '.join(PARTS)}; by default, all")
    parser.add_argument("--every", type=int, default=5, help="take every n-th held-out clip; 1 takes them all")
    parser.add_argument("--all-snrs", dest="snrs", action="store_const", const=SNRS, default=(6, 12, 18))
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--output", type=Path, default=Path(__file__).parents[2] / "docs" / "peers")
    options = parser.parse_args()
    if unknown := set(options.parts) - PARTS.keys():
        parser.error(f"there is no part named {unknown.pop()}")
    options.output.mkdir(parents=True, exist_ok=True)
    for part in options.parts:
        start = time.monotonic()
        for name, content in PARTS[part](options).items():
            if name.endswith(".md"):
                content += provenance(options)
                print(f"\n{content}This took {time.monotonic() - start:.0f} s.", flush=True)
            (options.output / name).write_text(content, "utf-8")
        gather(options.output)


if __name__ == "__main__":
    main()
