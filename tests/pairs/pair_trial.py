"""Tries one row: a picture, a fit or a benchmark."""

import random
import re
import subprocess

import numpy as np
import pair_judge as judge
import pair_options as stated
from glb import Array
from pair_features import FEATURES, having
from pair_files import srgb
from pair_judge import Faults
from pair_options import FILTERS, HEIGHT, WIDTH, Options, given, job, member, words
from pair_pictures import Layers, read_exr, read_pfm, read_png, tone_map, write_pfm
from pair_runs import Runs, is_shared
from pair_stage import progress

KNOBS = 1  # that a row is also rendered without


class Trial(Runs):
    def twin_slack(self) -> float | None:
        """None where the contract lets a sample depend on how the work is cut."""
        row, reuses = self.row, member(self.row, "--restir") or "--nrc" in self.row
        together = "--devices" in row and self.command[0] != "batch"
        by_samples = together and "--mgpu-mode tile" not in row
        shared = "merge" in row or by_samples or ("render --mpi" in row and not self.marks)
        cut = {"--checkpoint", "--devices"} & row
        retrained = "--nrc" in row and {"--pool-size", "--macro-tiles"} & row
        if (reuses and (shared or cut)) or retrained:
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
        own_noise = (self.weighed(seeds[0]) - self.weighed(seeds[1])) / 2**0.5
        noise = own_noise + (halves[0] - halves[1]) / 2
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
        camera = self.load(self.path("row", ".camera.json").name)
        plain = self.load("still.camera.json")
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
            still = read_exr(self.folder / "still.exr")
            truth = judge.true_motion(still, self.stage, cameras, advance)
            yield from judge.compare_pixels("motion", found["motion"], truth, 0.05)
        if "--aov cryptomatte" in row and "--shadow-catcher" not in row:
            alpha, slack = plain["alpha"], 0.1 + blurred
            for kind in ("Object", "Material"):
                ranks = np.dstack([found[f"Crypto{kind}0{i}"][..., 1::2] for i in range(3)])
                cover = ranks.sum(axis=2, keepdims=True)
                yield from judge.compare_regions(kind, cover, alpha, noise["alpha"], slack)
        if "--aov samples" in row:
            least = 1 if "--noise-threshold" in row else self.samples
            if found["samples"].min() < least or found["samples"].max() > self.samples:
                yield f"samples runs from {found['samples'].min()} to {found['samples'].max()}"
        radiance = self.extension in (".exr", ".pfm") and not (FILTERS | {"--denoiser oidn"}) & row
        if "--aov variance" in row and self.samples > 1:
            spread = np.median((found[""] - other[""])[..., :3] ** 2) if radiance else 0
            if not found["variance"].min() >= 0 or not found["variance"].mean() > spread / 4:
                yield f"the variance is negative, or far below {spread:.3g}, by which seeds differ"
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
        frames = [] if "merge" in self.row else stated.frames(self.row)
        missing += [str(n) for n in frames if not self.path("row", frame=n).exists()]
        if missing:
            raise RuntimeError(f"no output for {missing}")
        if (slack := self.twin_slack()) is not None and found[""].shape == twin[""].shape:
            yield from judge.compare_bits(found, twin, slack)
        for name in knobs:
            if np.array_equal(self.read(f"less{name}")[""], twin[""]):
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
            path = self.folder / "target.pfm"
            write_pfm(path, read_pfm(path) * mask + 1 - mask)
        steps = "60" if "--texture" in self.row else "24" if self.samples > 32 else "12"
        effort: Options = {"steps": steps, "spp": str(self.samples // 4), "output": "fit.json"}
        self.run("fit", self.scene, *words(self.options | given(self.row, ["--view"]) | effort))
        names = [name for name in self.row - {"--tonemap"} if "hides" not in FEATURES[name].traits]
        again = given(self.row, [name for name in names if not name.startswith("--exposure")])
        again = {key: value for key, value in again.items() if not is_shared(key)}
        again |= {"size": self.options["size"], "spp": str(2 * self.samples)}
        self.extension = ".exr"
        again["overrides"] = "fit.json"
        seeds = {"row": "3", "reseeded": "8"}
        outputs = [{"output": f"{stem}{self.marks}.exr", "seed": seeds[stem]} for stem in seeds]
        self.batch([job(self.scene, {**again, **output}) for output in outputs], "--journal=none")
        found, other = self.read("row")[""], self.read("reseeded")[""]
        truth, noise = (layers[""] for layers in self.read_plain())
        metered = "--exposure auto" in self.row  # light then trades with the exposure
        gain = truth.mean() / found.mean() if metered else 1
        yield from self.judge_color(gain * found, [found, other], truth, noise)

    def faults(self) -> list[str]:
        found: list[str] = []
        special = {"fit": self.try_fit, "bench": self.try_bench}
        try:
            found.extend(special.get(self.command[0], self.try_picture)())
        except (OSError, RuntimeError, KeyError, ValueError, subprocess.TimeoutExpired) as failure:
            found.append(f"{type(failure).__name__}: {failure}")
        return found
