"""Checks that each folder includes only those above it in the table of docs/architecture.md.

Programs (apps/ and examples/) include only the public headers and each other; their shaders may
use the renderer's. Usage: check_folders.py [ROOT]
"""

import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path

INCLUDE = re.compile(rb'^[ \t]*#[ \t]*include[ \t]*["<]([^">]+)[">]', re.MULTILINE)
SEARCHED = ("include", "src", "shaders")
PROGRAMS = ("apps/", "examples/")
HOST_SUFFIXES = (".c", ".cpp", ".h", ".hpp")


def includes(root: Path, file: Path) -> Iterator[tuple[int, str]]:
    """The line and the path from the root of each of the project's files that `file` includes."""
    text = file.read_bytes()
    for match in INCLUDE.finditer(text):
        for folder in (file.parent, *(root / name for name in SEARCHED)):
            target = folder / os.fsdecode(match[1])
            if target.is_file():
                yield text.count(b"\n", 0, match.start()) + 1, os.path.relpath(target, root)
                break


def faults(root: Path) -> Iterator[str]:
    table = (root / "docs/architecture.md").read_text()
    order = [f for f in re.findall(r"^\| `(\S+/)` \|", table, re.M) if f.startswith(SEARCHED)]
    for top in (*SEARCHED, *PROGRAMS):
        for file in sorted(path for path in (root / top).rglob("*") if path.is_file()):
            name = str(file.relative_to(root))
            rank = next((i for i, folder in enumerate(order) if name.startswith(folder)), None)
            if rank is not None:
                allowed = order[: rank + 1]
            elif name.startswith(PROGRAMS):
                shaders = [] if file.suffix in HOST_SUFFIXES else ["shaders/", "src/interop/"]
                allowed = [order[0], top, *shaders]
            else:
                yield f"{name}: its folder is not in the table of docs/architecture.md"
                continue
            for line, target in includes(root, file):
                if not target.startswith(tuple(allowed)):
                    yield f"{name}:{line}: may not include {target}; see docs/architecture.md"


if __name__ == "__main__":
    found = list(faults(Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parents[1]))
    sys.exit("\n".join(found) or None)
