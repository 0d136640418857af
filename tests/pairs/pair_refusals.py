"""Runs the pairs that are refused or warned of, each alone."""

import shutil
from pathlib import Path

from pair_features import FEATURES, Row
from pair_judge import Faults
from pair_options import SEQUENCES, Options, given, job, member, words, write_inputs
from pair_runs import Machine, Runs

FORMATS = [name for name, feature in FEATURES.items() if feature.group == "format"]
# How a message may name a feature, beside by its option.
CALLED = {name: name[2:] for name in ("--animation", "--camera", "--scene", "--variant")}
CALLED |= {
    "render --mpi": "unknown option for render",
    "batch --mpi": "batch",
    ".jpg": "JPEG",
    ".pfm": "PFM",
    ".exr": "EXR",
    "point light": "point",
    "spot light": "spot",
}


def unnamed(pair: Row, message: str) -> list[str]:
    def called(name: str) -> list[str]:
        option = "--mpi" if name.endswith("--mpi") else name.split()[0]
        return [option, CALLED.get(name, name)]

    return [name for name in pair if not any(word in message for word in called(name))]


def command_line(pair: Row, machine: Machine, folder: Path) -> list[str]:
    """With what else the two need in order to be stated."""
    command, *flags = (member(pair, "command") or "render").split()
    scene = f"scene{member(pair, 'format') or '.glb'}"
    picture = member(pair, "picture") or (".png" if "--debug-view" in pair else ".exr")
    options: Options = given(pair, sorted(pair)) | {name[2:]: "1" for name in pair & {"--stats"}}
    options |= {"size": "8x8", "spp": "1"}
    if command == "fit":
        needed: Options = {"output": "out.json", "view": "0=a.exr", "light": "0"}
        return ["fit", scene, *words(needed | options)]
    if command == "bench":
        return ["bench", scene, *words(options)] + ["--output=out.exr"] * ("--output" in pair)
    output = f"--output=out{'#' * bool(SEQUENCES & pair)}{picture}"
    if command == "merge":
        part = ["render", scene, "--output=a.exr", "--bounces=0", *words(options)]
        made = machine.run(folder, part)
        return ["merge", "a.exr", output] + words(given(pair, sorted(pair))) * bool(made.returncode)
    return [command, scene, *words(options), *flags] + [output] * (command == "render")


def try_refusals(pairs: list[Row], machine: Machine, folder: Path) -> Faults:
    for extension in FORMATS:
        write_inputs(frozenset({extension}), folder)
    alone = Machine(machine.program)  # --mpi is refused before a launcher matters
    for pair in pairs:
        done = alone.run(folder, command_line(pair, alone, folder))
        message, names = done.stderr.split("\nSee `")[0], " with ".join(sorted(pair))
        left = [*folder.glob("out*"), *folder.glob("checkpoint*")]
        if done.returncode not in (1, 2) or left:
            yield f"{names}: status {done.returncode}, and it leaves {[path.name for path in left]}"
        elif missing := unnamed(pair, message):
            yield f"{names}: {missing} is not named in: {message.strip()}"
        for path in left:
            path.unlink()


def try_warnings(pairs: list[Row], machine: Machine, folder: Path) -> Faults:
    """The warnings come as a job is opened. Its camera is unknown, so it then ends unrendered."""
    trial, jobs = Runs(machine, frozenset({"batch", ".glb", ".exr"}), folder), []
    merged = [pair for pair in pairs if "merge" in pair]
    pairs = [pair for pair in pairs if pair not in merged]
    for i, pair in enumerate(pairs):
        scene, contents = "scene.glb", frozenset(n for n in pair if not n.startswith("--"))
        if contents:
            (folder / str(i)).mkdir()
            contents |= {member(pair, "format") or ".glb"}
            scene = f"{i}/{write_inputs(contents, folder / str(i))}"
        options = given(pair, sorted(pair)) | {"output": f"{i}.png", "camera": "none"}
        jobs.append(job(scene, options))
    said = trial.batch(jobs, "--journal=none", fails=True).splitlines()
    for i, pair in enumerate(pairs, 1):
        own = "\n".join(line for line in said if "warning" in line and f"jobs.jsonl:{i}:" in line)
        if not own or unnamed(pair, own):
            yield f"{' with '.join(sorted(pair))}: no warning names {unnamed(pair, own)}: {own}"
    if merged:
        pair = frozenset({"merge", "--aov samples"})
        if unnamed(pair, machine.run(folder, command_line(pair, machine, folder)).stderr):
            yield "merge does not say that it leaves out the layers of --aov"
    shutil.rmtree(folder)
