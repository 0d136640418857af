"""Runs one row, and the renders that it is judged by.

Its *plain* render is of a still glTF file in which this program has already done what the row asks
of wavetrace: posed, copied, overridden, turned. Its *twin* lacks the features that change no bit.
"""

import json
import random
import re
import shlex
import subprocess
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pair_judge as judge
import pair_options as stated
from glb import Array, Json
from many_materials import Builder, material, panel
from pair_features import FEATURES, Row, having
from pair_files import srgb, write_gltf
from pair_judge import Faults
from pair_options import FILTERS, HEIGHT, SEQUENCES, WIDTH, Options, given, job, member, words
from pair_pictures import Layers, read_exr, read_pfm, read_png, tone_map, write_pfm
from pair_stage import bake, make_stage, progress

MPIRUN = "--allow-run-as-root --oversubscribe --bind-to none --mca pml ob1 --mca btl self,vader -n 2"
MERGE_OPTIONS = ("half", "tonemap", "exposure", "quiet", "device")
KNOBS = 3  # that a row is rendered without, each in turn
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


class Trial:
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
            raise RuntimeError(f"{arguments[0]}: status {done.returncode}: {done.stderr.strip()[:700]}")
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
        shape["attributes"]["TEXCOORD_0"] = builder.accessor(np.array([[0, 1], [1, 1], [0, 0], [1, 0]]))
        builder.place(shape, material({"baseColorTexture": texture}, unlit={}))
        builder.write(self.folder / "jpeg.glb")
        view = f"--view-height={2 * HEIGHT} --look-from=0,0,99 --size={WIDTH}x{HEIGHT} --spp=1"
        self.run("render", "jpeg.glb", "--output=jpeg.pfm", "--env=none", "--bounces=0", *view.split())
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
        options = {"output": f"{stem}{self.marks}{self.extension}", "stats": "stats.json"} | options
        if self.command[0] != "batch":
            return self.run("render", self.scene, *words(options), *self.command[1:])
        shared = {key: value for key, value in options.items() if is_shared(key)}
        own = {key: value for key, value in options.items() if key not in shared}
        other = {"output": f"other{self.marks}{self.extension}", "spp": "1"}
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
            if "resuming" not in self.render(stem, options) and not {"--quiet", "batch", "batch --mpi"} & self.row:
                raise RuntimeError("the checkpoint was not resumed")

    def render_row(self) -> Json:
        """Returns the statistics."""
        asked = self.samples
        if "--time-limit" in self.row:  # first so that it ends the render, and then so that it does not
            hurried = {key: value for key, value in self.options.items() if key != "noise-threshold"}
            hurried |= {"spp": str(ENDLESS), "time-limit": "0.01"}
            self.render("hurried", hurried | ({"checkpoint": "hurried"} if "checkpoint" in hurried else {}))
            if self.load("stats.json")["spp"] == ENDLESS or not np.isfinite(self.read("hurried")[""]).all():
                raise RuntimeError("the time limit was not kept")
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
            number = frame % 3 if self.path("row", ".camera.json", frame % 3).exists() else self.frame
            written = self.path("row", ".camera.json", number)
            lens = ("intrinsics", "orthographic", "view-height")
            options = {key: value for key, value in options.items() if key not in lens}
            camera = {"camera-path": written.name} | given(self.row, [*{"--focus-distance"} & self.row])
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
            more = given(self.row, sorted(sampled)) | {"spp": str(max(self.machine.samples, 32) // moments)}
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
            hits = given(self.row, ["--aov depth"]) if {"--aov depth", "--aov motion"} & self.row else {}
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

    def twin_slack(self) -> float | None:
        """None where the contract lets a sample depend on how the work is cut."""
        row, reuses = self.row, member(self.row, "--restir") or "--nrc" in self.row
        by_samples = "--devices" in row and "--mgpu-mode tile" not in row and self.command[0] != "batch"
        shared = "merge" in row or by_samples or ("render --mpi" in row and not self.marks)
        cut = {"--checkpoint", "--devices"} & row
        if (reuses and (shared or cut)) or ("--nrc" in row and {"--pool-size", "--macro-tiles"} & row):
            return None
        if "--edits" in row and (self.marks or "--shutter" in row):
            return None
        if not shared:
            return 0
        if FILTERS & row or {"--noise-threshold", "--denoiser oidn", ".jpg"} & row:
            return None
        return 0.04 if ".png" in row else 2e-3 if "--half" in row else 1e-4

    def develop(self, radiance: Array, stem: str = "row") -> Array:
        """As the row's picture should hold it, with straight colours multiplied by alpha."""
        if self.extension in (".exr", ".pfm"):
            return radiance
        note = re.search(rb"--tonemap (\w+) --exposure (-?[\d.]+)", self.path(stem).read_bytes())
        curve, stops = (note[1].decode(), float(note[2])) if note else ("", 0)
        metered = "--exposure auto" in self.row or self.stage.lights
        asked = -1 if "--exposure -1" in self.row else stops if metered else 0
        if curve != self.options.get("tonemap", "neutral") or stops != asked:
            raise RuntimeError(f"the picture says --tonemap {curve} --exposure {stops}")
        alpha = radiance[..., 3:]
        straight = radiance[..., :3] / np.maximum(alpha, 1e-6) if alpha.size else radiance
        return np.dstack([srgb(tone_map(straight * 2**stops, curve)), alpha])

    def weighed(self, pixels: Array) -> Array:
        """For sums: colour under no alpha does not count, and filters spread or lose highlights."""
        if self.extension == ".png" and pixels.shape[2] == 4:
            return np.dstack([pixels[..., :3] * pixels[..., 3:], pixels[..., 3:]])
        filtered = (FILTERS | {"--denoiser oidn"}) & self.row
        return np.minimum(pixels, 3) if filtered else pixels

    def judge_color(self, found: Array, seeds: list[Array], truth: Array, noise: Array) -> Faults:
        if "merge" in self.row and self.extension == ".pfm":
            truth, noise, seeds = truth[..., :3], noise[..., :3], [s[..., :3] for s in seeds]
        halves = [self.weighed(self.develop(truth + sign * noise)) for sign in (1, -1)]
        noise = (self.weighed(seeds[0]) - self.weighed(seeds[1])) / 2**0.5 + (halves[0] - halves[1]) / 2
        found, truth = self.weighed(found), self.weighed(self.develop(truth))
        self.shown = [srgb(p) if self.extension in (".exr", ".pfm") else p for p in (found, truth)]
        bias = judge.bias_of(self.row) + 0.02 * (self.extension in (".png", ".jpg"))
        if self.extension in (".png", ".jpg"):  # the curve makes a bias of noise
            bias += 3 * float(np.mean(noise**2) / np.mean(truth) ** 2)
        yield from judge.compare_regions("the colour", found, truth, noise, bias)

    def judge_view(self, found: Array) -> Faults:
        truth = read_png(self.folder / "view.png")
        self.shown = [found, truth]
        found, truth = found[..., :3], truth[..., :3]
        if member(self.row, "--restir"):  # blue marks a surface, but not a lamp or a mirror
            found, truth = found[..., 2:] > 0.5, truth.max(axis=2, keepdims=True) > 0.1
        error = np.abs(judge.means(found * 1.0 - truth, judge.BLOCK, judge.BLOCK))
        if error.mean() > (0.08 if member(self.row, "--restir") or FILTERS & self.row else 0.02):
            yield f"the debug view is off by {error.mean():.3f}"

    def judge_camera(self) -> Faults:
        camera, plain = self.load(self.path("row", ".camera.json").name), self.load("still.camera.json")
        for key in ("camera_matrix", "rotation_matrix", "translation_vector"):
            if not np.allclose(judge.matrix(camera, key), judge.matrix(plain, key), 1e-3, 1e-3):
                yield f"the written {key} is {camera[key]['data']}, not {plain[key]['data']}"
        corners = judge.project(camera, self.stage.parts[0].positions) / [WIDTH, HEIGHT]
        whole = corners.min() > -0.02 and corners.max() < 1 and np.ptp(corners, axis=0).max() > 0.3
        if "no camera" in self.row and "--view-height" not in self.row and not whole:
            yield "the scene is not framed whole"

    def judge_outputs(self, found: Layers, other: Layers, plain: Layers, noise: Layers) -> Faults:
        row, bias = self.row, judge.bias_of(self.row - FILTERS - {"--denoiser oidn"})
        blurred = 0.25 * bool(FILTERS & row)  # their samples keep near the jittered centre
        for name in plain.keys() - {""} & found.keys():
            apart = noise[name] + (found[name] - other[name]) / 2**0.5
            slack = bias + blurred + 0.03 * name.startswith("guide")
            yield from judge.compare_regions(name, found[name], plain[name], apart, slack)
        if "--aov depth" in row:
            yield from judge.judge_first_hits(found, read_exr(self.folder / "still.exr"))
            self.load(self.path("row", ".ids.json").name)
        if "--aov motion" in row and not {"no camera", "--turntable", "--frames"} <= row:
            cameras = [self.load(f"{name}.camera.json") for name in ("still", "next")]
            advance = progress(self.next_time()) - progress(stated.seconds(row, self.frame))
            truth = judge.true_motion(read_exr(self.folder / "still.exr"), self.stage, cameras, advance)
            yield from judge.compare_pixels("motion", found["motion"], truth, 0.05)
        for kind in ("Object", "Material") * ("--aov cryptomatte" in row and "--shadow-catcher" not in row):
            cover = sum(found[f"Crypto{kind}0{i}"][..., 1::2].sum(axis=2, keepdims=True) for i in range(3))
            yield from judge.compare_regions(kind, np.asarray(cover), plain["alpha"], noise["alpha"], 0.1 + blurred)
        if "--aov samples" in row:
            least = 1 if "--noise-threshold" in row else self.samples
            if found["samples"].min() < least or found["samples"].max() > self.samples:
                yield f"samples runs from {found['samples'].min()} to {found['samples'].max()}"
        radiance = self.extension in (".exr", ".pfm") and not (FILTERS | {"--denoiser oidn"}) & row
        if "--aov variance" in row and self.samples > 1:
            spread = np.median((found[""] - other[""])[..., :3] ** 2) if radiance else 0
            if not found["variance"].min() >= 0 or not found["variance"].mean() > spread / 4:
                yield f"the variance is {found['variance'].mean():.3g}, but seeds differ by {spread:.3g}"
        if "--aov diffuse" in row and radiance:
            whole = found["diffuse"] + found["specular"] + found["emission"]
            if not np.allclose(whole, found[""][..., :3], 4e-3, 1e-4):
                yield "the parts do not add up to the picture"

    def try_picture(self) -> Faults:
        stats = self.render_row()
        yield from judge.judge_stats(self.row, stats, self.stage)
        twins = [job(self.scene, self.twin_options("twin"))]
        if self.command[0] == "batch":
            self.run("render", self.scene, *words(self.twin_options("twin")))
            twins = []
        knobs = [] if "--debug-view" in self.row or ".jpg" in self.row else having("knob", self.row)
        knobs = random.Random(len(self.row)).sample(knobs, min(len(knobs), KNOBS))
        jobs = [*twins, job(self.scene, self.twin_options("reseeded") | {"seed": "99"})]
        jobs += [job(self.scene, self.twin_options(f"less{name}", name)) for name in knobs]
        self.batch(jobs + self.plain_jobs() + self.still_jobs(), "--jobs=2", "--journal=none")
        found, twin, other = (self.read(stem) for stem in ("row", "twin", "reseeded"))
        asked = str(self.options.get("aov", "")).replace("cryptomatte", "CryptoObject00").split(",")
        missing = [name for name in asked if name not in found]
        missing += [str(n) for n in stated.frames(self.row) if not self.path("row", frame=n).exists() and "merge" not in self.row]
        if missing:
            raise RuntimeError(f"no output for {missing}")
        if (slack := self.twin_slack()) is not None and found[""].shape == twin[""].shape:
            yield from judge.compare_bits(found, twin, slack)
        for name in knobs:
            if self.path(f"less{name}").read_bytes() == self.path("twin").read_bytes() or np.array_equal(self.read(f"less{name}")[""], twin[""]):
                yield f"{name} changes nothing"
        plain, noise = self.read_plain()
        if "--debug-view" in self.row:
            yield from self.judge_view(found[""])
        else:
            yield from self.judge_color(found[""], [twin[""], other[""]], plain[""], noise[""])
        yield from self.judge_outputs(found, other, plain, noise)
        if "--write-camera" in self.row:
            yield from self.judge_camera()

    def try_bench(self) -> Faults:
        options: Options = {"traversal": "auto", "schedule": "auto", "runs": "2", "warm-up": "0"}
        options |= {"json": "bench.json", "spp": str(self.samples // 2)} | self.options
        self.run("bench", self.scene, *words(options))
        self.batch(self.plain_jobs(), "--journal=none")
        plain, noise = (layers[""] for layers in self.read_plain())
        results = self.load("bench.json")["results"]
        if len(results) != 1 + ("--sweep" in self.row):
            yield f"{len(results)} rows"
        for result in results:
            yield from judge.judge_stats(self.row, result, self.stage)
            share = 0.03 + judge.bias_of(self.row) / 2 + 0.03 * ("--estimator bsdf" in self.row)
            if abs(result["mean"] - plain.mean()) > share * plain.mean() + 8 * noise.std() / HEIGHT:
                yield f"the mean is {result['mean']:.4g}, not {plain.mean():.4g}"

    def try_fit(self) -> Faults:
        """What it finds must render as the target, which the scene as it stands does not."""
        shown = {key: self.options[key] for key in ("tonemap", "exposure") if key in self.options}
        aim: Options = {"output": f"target{self.extension}", "spp": str(4 * self.samples)}
        target = self.plain_job("target", self.frame, stated.seconds(self.row, 0), aim | shown)
        self.batch([target, *self.plain_jobs()], "--journal=none")
        mask = np.ones((HEIGHT, WIDTH, 3))
        mask[HEIGHT // 2 :, WIDTH // 2 : 3 * WIDTH // 4] = 0
        write_pfm(self.folder / "mask.pfm", mask)
        if {"--mask", ".pfm"} <= self.row:  # what it hides is spoilt
            write_pfm(self.folder / "target.pfm", read_pfm(self.folder / "target.pfm") * mask + 1 - mask)
        steps = "60" if "--texture" in self.row else "24" if self.samples > 32 else "12"
        effort: Options = {"steps": steps, "spp": str(self.samples // 4), "output": "fit.json"}
        self.run("fit", self.scene, *words(self.options | given(self.row, ["--view"]) | effort))
        names = [name for name in self.row - {"--tonemap"} if "hides" not in FEATURES[name].traits]
        again = given(self.row, [name for name in names if not name.startswith("--exposure")])
        again = {key: value for key, value in again.items() if not is_shared(key)}
        again |= {"size": self.options["size"], "spp": str(2 * self.samples)}
        self.extension = ".exr"
        again["overrides"] = "fit.json"
        outputs = [{"output": f"{stem}{self.marks}.exr", "seed": str(len(stem))} for stem in ("row", "reseeded")]
        self.batch([job(self.scene, again | output) for output in outputs], "--journal=none")
        found, other = self.read("row")[""], self.read("reseeded")[""]
        truth, noise = (layers[""] for layers in self.read_plain())
        gain = truth.mean() / found.mean() if "--exposure auto" in self.row else 1  # light trades with it
        yield from self.judge_color(gain * found, [found, other], truth, noise)

    def faults(self) -> list[str]:
        found: list[str] = []
        try:
            found.extend({"fit": self.try_fit, "bench": self.try_bench}.get(self.command[0], self.try_picture)())
        except (OSError, RuntimeError, KeyError, ValueError, subprocess.TimeoutExpired) as failure:
            found.append(f"{type(failure).__name__}: {failure}")
        return found


def is_shared(option: str) -> bool:
    """Whether a batch takes it only on its command line."""
    return option.startswith(("device", "mgpu-", "validation", "jobs", "journal", "redo", "quiet"))
