"""The commands of one row, and of the renders that it is judged by.

Its *plain* render is of a still glTF file in which this program has already done what the row asks
of wavetrace: posed, copied, overridden, turned. Its *twin* lacks the features that change no bit.
"""

import json
import shlex
import subprocess
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pair_options as stated
from glb import Array, Json
from many_materials import Builder, material, panel
from pair_features import FEATURES, Row, having
from pair_files import srgb, write_gltf
from pair_options import FILTERS, HEIGHT, SEQUENCES, WIDTH, Options, given, job, member, words
from pair_pictures import Layers, read_exr, read_pfm, read_png
from pair_stage import bake, make_stage

MPIRUN = (
    "--allow-run-as-root --oversubscribe --bind-to none --mca pml ob1 --mca btl self,vader -n 2"
)
MERGE_OPTIONS = ("half", "tonemap", "exposure", "quiet", "device")
MOMENTS = 8  # of a shutter
ENDLESS = 1 << 20  # samples
PATIENCE = 600  # seconds


@dataclass
class Machine:
    program: str
    mpirun: str = ""
    samples: int = 32

    def run(self, folder: Path, arguments: list[str]) -> subprocess.CompletedProcess[str]:
        launcher = [self.mpirun, *MPIRUN.split()] if self.mpirun and "--mpi" in arguments else []
        command = [*launcher, self.program, *arguments]
        with (folder / "commands.sh").open("a") as log:
            print(shlex.join(command), file=log)
        return subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=PATIENCE)


class Runs:
    def __init__(self, machine: Machine, row: Row, folder: Path) -> None:
        self.machine, self.row, self.folder = machine, row, folder
        self.stage = make_stage(row, solved=True)
        self.scene = stated.write_inputs(row, folder)
        self.command = member(row, "command").split()
        self.frame = stated.last_frame(row)
        self.extension = member(row, "picture")
        self.marks = "#" if SEQUENCES & row else ""
        self.options = given(row, sorted(row)) | {"size": f"{WIDTH}x{HEIGHT}"}
        self.samples = machine.samples
        if member(row, "--restir") or FILTERS - {"--render-scale"} & row:
            self.samples //= 4
        self.shown: list[Array] = []  # for the contact sheet

    def run(self, *arguments: str, fails: bool = False) -> str:
        done = self.machine.run(self.folder, list(arguments))
        if done.returncode != fails:
            said = done.stderr.strip()[-700:]
            raise RuntimeError(f"{arguments[0]}: status {done.returncode}: {said}")
        return done.stderr

    def batch(self, jobs: list[Json], *arguments: str, fails: bool = False) -> str:
        (self.folder / "jobs.jsonl").write_text("".join(json.dumps(line) + "\n" for line in jobs))
        return self.run("batch", "jobs.jsonl", *arguments, fails=fails)

    def load(self, name: str) -> Json:
        found: Json = json.loads((self.folder / name).read_text())
        return found

    def path(self, stem: str, ending: str | None = None, frame: int | None = None) -> Path:
        number = str(self.frame if frame is None else frame) * len(self.marks)
        return self.folder / f"{stem}{number}{ending or self.extension}"

    def read_jpeg(self, path: Path) -> Array:
        """As an unlit texture, one texel a pixel."""
        builder = Builder()
        source = builder.add("images", {"uri": path.name})
        sampler = builder.add("samplers", {"magFilter": 9728})
        texture = {"index": builder.add("textures", {"source": source, "sampler": sampler})}
        shape = panel(builder, np.zeros(3), np.array([WIDTH, 0, 0]), np.array([0, HEIGHT, 0]))
        corners = np.array([[0, 1], [1, 1], [0, 0], [1, 0]])
        shape["attributes"]["TEXCOORD_0"] = builder.accessor(corners)
        builder.place(shape, material({"baseColorTexture": texture}, unlit={}))
        builder.write(self.folder / "jpeg.glb")
        view = f"--view-height={2 * HEIGHT} --look-from=0,0,99 --size={WIDTH}x{HEIGHT} --spp=1"
        unlit = ["--env=none", "--bounces=0"]
        self.run("render", "jpeg.glb", "--output=jpeg.pfm", *unlit, *view.split())
        return srgb(read_pfm(self.folder / "jpeg.pfm"))

    def read(self, stem: str) -> Layers:
        """The last frame, with all that is beside it."""
        readers = {".png": read_png, ".pfm": read_pfm, ".jpg": self.read_jpeg}
        path = self.path(stem)
        layers = read_exr(path) if path.suffix == ".exr" else {"": readers[path.suffix](path)}
        for other in self.folder.glob(f"{path.stem}.*.[ep][xf][rm]"):
            more = read_exr(other) if other.suffix == ".exr" else {"": read_pfm(other)}
            layers |= {key or other.suffixes[0][1:]: pixels for key, pixels in more.items()}
        if ("--half" in self.row) != (layers[""].dtype == np.float16):
            raise RuntimeError(f"{path.name} holds {layers[''].dtype}")
        if self.is_clear() and path.suffix == ".pfm" and "merge" not in self.row:
            layers[""] = np.dstack([layers[""], layers["alpha"]])
        return {name: pixels.astype(float) for name, pixels in layers.items()}

    def is_clear(self) -> bool:
        return bool({"--transparent", "--shadow-catcher"} & self.row)

    def render(self, stem: str, options: Options) -> str:
        """By the row's own command."""
        options = {
            "output": f"{stem}{self.marks}{self.extension}",
            "stats": "stats.json",
            **options,
        }
        if self.command[0] != "batch":
            return self.run("render", self.scene, *words(options), *self.command[1:])
        shared = {key: value for key, value in options.items() if is_shared(key)}
        own = {key: value for key, value in options.items() if key not in shared}
        other: Options = {"output": f"other{self.marks}{self.extension}", "spp": "1"}
        other |= {key: "1" for key in ("turntable", "warm-up", "nrc-warm-up") if key in own}
        other |= {key: f"other_{key}" for key in ("stats", "checkpoint") if key in own}
        jobs = [job(self.scene, own | other), job(self.scene, own)]
        return self.batch(jobs, *words(shared), *self.command[1:])

    def render_and_resume(self, stem: str, options: Options) -> None:
        if "--checkpoint" not in self.row:
            self.render(stem, options)
        elif self.marks:  # one frame is lost, and the others must stay
            self.render(stem, options)
            ending = Path(options.get("output") or "").suffix or None
            first = self.path(stem, ending, stated.frames(self.row)[0])
            before = first.stat().st_ino
            self.path(stem, ending).unlink()
            self.render(stem, options)
            if first.stat().st_ino != before:
                raise RuntimeError("a finished frame was rendered again")
        else:
            self.render(stem, options | {"spp": str(int(str(options["spp"])) // 2)})
            silent = {"--quiet", "batch", "batch --mpi"} & self.row
            if "resuming" not in self.render(stem, options) and not silent:
                raise RuntimeError("the checkpoint was not resumed")

    def render_hurried(self) -> None:
        """With a time limit that ends the render, as the row's own does not."""
        options = {key: value for key, value in self.options.items() if key != "noise-threshold"}
        options |= {"spp": str(ENDLESS), "time-limit": "0.01"}
        changed = {"warm-up": "1", "nrc-warm-up": "1", "checkpoint": "hurried"}
        self.render("hurried", options | {key: changed[key] for key in changed.keys() & options})
        stopped = self.load("stats.json")["spp"] < ENDLESS
        if not stopped or not np.isfinite(self.read("hurried")[""]).all():
            raise RuntimeError("the time limit was not kept")

    def render_row(self) -> Json:
        """Returns the statistics."""
        asked = self.samples
        if "--time-limit" in self.row:
            self.render_hurried()
        if "merge" not in self.row:
            self.render_and_resume("row", self.options | {"spp": str(asked)})
        else:
            late = {key: self.options[key] for key in MERGE_OPTIONS if key in self.options}
            early = {k: v for k, v in self.options.items() if k not in MERGE_OPTIONS[:3]}
            offset = int(self.options.get("sample-offset") or 0)
            for stem, first, count in (("a", 0, asked // 4), ("b", asked // 4, asked - asked // 4)):
                part: Options = {"output": f"{stem}{self.marks}.exr", "spp": str(count)}
                part |= {"sample-offset": str(offset + first)}
                part |= {"checkpoint": f"{stem}.checkpoint"} if "checkpoint" in early else {}
                self.render_and_resume(stem, early | part)
            parts = [self.path(stem, ".exr").name for stem in "ab"]
            self.run("merge", *parts, f"--output={self.path('row').name}", *words(late))
        return self.load("stats.json")

    def plain_job(self, name: str, frame: int, time: float, more: Options) -> Json:
        write_gltf(bake(self.stage, time), self.folder / f"{name}.glb")
        camera = stated.plain_camera(self.row, frame, time)
        options = stated.plain_options(self.row, self.stage, self.folder)
        if "no camera" in self.row:  # wavetrace has chosen it, and `judge_camera` checks how
            written = self.path("row", ".camera.json", frame % 3)
            if not written.exists():
                written = self.path("row", ".camera.json")
            lens = ("intrinsics", "orthographic", "view-height")
            options = {key: value for key, value in options.items() if key not in lens}
            camera = {"camera-path": written.name}
            camera |= given(self.row, [*{"--focus-distance"} & self.row])
        return job(f"{name}.glb", options | camera | {"output": f"{name}.exr"} | more)

    def plain_jobs(self) -> list[Json]:
        """Two halves with seeds of their own, each with a job for each moment."""
        time = stated.seconds(self.row, self.frame)
        moments = MOMENTS if "--shutter" in self.row else 1
        sampled = [name for name in self.row if FEATURES[name].group in ("parts", "guides")]
        sampled += ["--aov alpha"] * bool({"--aov alpha", "--aov cryptomatte"} & self.row)
        jobs = []
        for half, moment in np.ndindex(2, moments):
            when = time + stated.numbers("--shutter")[0] * ((moment + 0.5) / moments - 0.5)
            more = given(self.row, sorted(sampled))
            more["spp"] = str(max(self.machine.samples, 16) // moments)
            more["seed"] = str(100 + half * moments + moment)
            jobs.append(self.plain_job(f"plain{half}_{moment}", self.frame, when, more))
        return jobs

    def read_plain(self) -> tuple[Layers, Layers]:
        """The mean, and its noise."""
        halves = []
        for half in range(2):
            moments = [read_exr(path) for path in sorted(self.folder.glob(f"plain{half}_*.exr"))]
            halves.append({key: np.mean([m[key] for m in moments], axis=0) for key in moments[0]})
        a, b = halves
        return {key: (a[key] + b[key]) / 2 for key in a}, {key: (a[key] - b[key]) / 2 for key in a}

    def still_jobs(self) -> list[Json]:
        """This frame's first hits and camera, and the next one's camera."""
        now, more = stated.seconds(self.row, self.frame), {"spp": "1", "write-camera": None}
        jobs = []
        if {"--aov depth", "--aov motion", "--write-camera"} & self.row:
            needs_hits = bool({"--aov depth", "--aov motion"} & self.row)
            hits = given(self.row, ["--aov depth"] * needs_hits)
            jobs.append(self.plain_job("still", self.frame, now, more | hits))
        if "--aov motion" in self.row:
            jobs.append(self.plain_job("next", self.frame + 1, self.next_time(), more))
        if "--debug-view" in self.row:
            view: Options = {"debug-view": "archetype", "output": "view.png"}
            jobs.append(self.plain_job("view", self.frame, now, more | view))
        return jobs

    def next_time(self) -> float:
        held = "--frames" not in self.row and (self.marks or not {"--time", "--shutter"} & self.row)
        return stated.seconds(self.row, self.frame) + (not held) / stated.frame_rate(self.row)

    def twin_options(self, stem: str, *without: str) -> Options:
        dropped = [*having("neutral", self.row), *without]
        options = {k: v for k, v in self.options.items() if k not in given(self.row, dropped)}
        return options | {"output": f"{stem}{self.marks}{self.extension}", "spp": str(self.samples)}


def is_shared(option: str) -> bool:
    """Whether a batch takes it only on its command line."""
    return option.startswith(("device", "mgpu-", "validation", "jobs", "journal", "redo", "quiet"))
