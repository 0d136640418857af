"""Checks the manual against the product: check_manual.py WAVETRACE

Each `wavetrace` command line of the pages and of --help must be accepted. It runs in an empty
folder, so it ends at its missing scene, with any status but that of wrong usage. Each link, each
option and each name from the sources that a page mentions must exist.
"""

import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]
FOLDERS = ("apps", "bench", "cmake", "examples", "include", "python", "shaders", "src", "tests")
FOREIGN_OPTIONS = {"--bind-to"}
WRONG_USAGE = 2
CODE_BLOCK = re.compile(r"^```.*?^```|^    [^\n]*", re.M | re.S)


def read_sources() -> str:
    files = [ROOT / "CMakeLists.txt", *(f for d in FOLDERS for f in (ROOT / d).rglob("*"))]
    return "\n".join(file.read_text(errors="replace") for file in files if file.is_file())


def command_lines(code: str) -> Iterator[list[str]]:
    """The arguments of each call. A synopsis, which has [OPTION...] or the like, is none."""
    for line in code.replace("\\\n", " ").splitlines():
        call = re.search(r"(?<!import )(?<![\w-])wavetrace ([a-z]+\b.*)", line)
        if call and not re.search(r"\[[A-Z-]|;\.\.\.", call[1]):
            text = re.sub(r"\$\(\(.*\)\)|\$[A-Z_]+", "0", call[1])  # what the shell would expand
            yield shlex.split(re.split(r" [#|>] ", text)[0])


def check_commands(program: str, code: str) -> Iterator[str]:
    for arguments in command_lines(code):
        with tempfile.TemporaryDirectory() as folder:
            call = [program, *arguments]
            run = subprocess.run(call, cwd=folder, capture_output=True, text=True, timeout=120)
        if run.returncode == WRONG_USAGE or run.returncode < 0:
            yield f"`wavetrace {shlex.join(arguments)}`: {run.stderr.strip()}"


def check_scripts(program: str, code: str) -> Iterator[str]:
    """Each line that starts with a path in the checkout or in build/bin must be able to run."""
    for folder, name in re.findall(r"^\s*(bench|tests|build(?=/bin))/(\S+)", code, re.M):
        base = Path(program).parent.parent if folder == "build" else ROOT / folder
        if not os.access(base / name, os.X_OK):
            yield f"{folder}/{name} is no program"


def anchors(page: Path) -> set[str]:
    headings = re.findall(r"^#+ (.*)", CODE_BLOCK.sub("", page.read_text()), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def check_links(page: Path, prose: str) -> Iterator[str]:
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", prose):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            yield f"the link {link} leads nowhere"


def check_names(prose: str, known: set[str]) -> Iterator[str]:
    for span in re.findall(r"`([^`]+)`", prose):
        for name in re.findall(r"(?<![\w-])(?:--[a-z][a-z0-9-]*|(?:wt|WT)_\w*[^\W_]\b)", span):
            if name not in known:
                yield f"there is no {name}"
        path = re.match(rf"(?:{'|'.join(FOLDERS)}|tools|docs)/[\w./*-]*", span)
        if path and not any(ROOT.glob(path[0].rstrip("/"))):
            yield f"there is no {path[0]}"


def main() -> int:
    program = str(Path(sys.argv[1]).resolve())
    overview = subprocess.check_output([program, "--help"], text=True)
    helps = {
        command: subprocess.check_output([program, command, "--help"], text=True)
        for command in re.findall(r"^  ([a-z]+)  +[A-Z]", overview, re.M)
    }
    everything = "\n".join([overview, *helps.values(), read_sources()])
    known = FOREIGN_OPTIONS | set(re.findall(r"--[a-z][a-z0-9-]*|\b(?:wt|WT)_\w+", everything))

    faults = []
    for command, text in helps.items():
        examples = text.partition("\nExamples:\n")[2]
        found = list(check_commands(program, examples)) if examples else ["no examples"]
        faults += [f"{command} --help: {fault}" for fault in found]
    for page in PAGES:
        text = page.read_text()
        code, prose = "\n".join(CODE_BLOCK.findall(text)), CODE_BLOCK.sub("", text)
        found = [
            *check_commands(program, code),
            *check_scripts(program, code),
            *check_links(page, prose),
            *check_names(prose, known),
        ]
        faults += [f"{page.relative_to(ROOT)}: {fault}" for fault in found]
    print("\n".join(faults) or f"{len(PAGES)} pages and {len(helps)} commands' examples agree")
    return 1 if faults or not helps else 0


if __name__ == "__main__":
    sys.exit(main())
