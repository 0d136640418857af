#!/usr/bin/env python3
"""Measures --preset realtime: its frame times, its error, its flicker and its ghosts.

time     The finished frame, with a moving camera, by the GPU's clock and by the host's.
error    Mean FLIP of the tone-mapped picture against a converged one, for plain path tracing at 64
         samples and for frame 60 of a still and of a moving camera. The moving one ends on the
         same view at its greatest speed, about 6 pixels a frame at 1080 lines. Needs the PyPI
         package flip-evaluator. With --windows it is taken in a grid of windows, and the plain
         pictures are rendered only there, which makes a converged 4K reference affordable.
flicker  On a still camera, how far a pixel moves from one frame to the next, in 8-bit steps: the
         mean and the 99.9th percentile, and the mean for plain frames of 64 samples.
ghost    A lamp that doubles the picture's light is switched off. The share of its light that is
         left in frames 1, 2, 4 and 8 after that, and in frame 8's worst 64th of the picture.
"""

import argparse
import json
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parent / "peers"))

from glb import Array, Glb, Json, local_matrix
from pictures import print_figures, read_pfm, run

HISTORY_FRAMES = 60
PLAIN_SAMPLES = 64
FLICKER_FRAMES = 6
GHOST_FRAMES = (1, 2, 4, 8)
WINDOW_GRID, WINDOW_SIDE = (6, 4), 160
WINDOW_MARGIN = 12  # wider than FLIP's filters, and not counted
# The moving camera swings through these shares of the scene's distance and of its field of view.
SWING_ASIDE, SWING_ROUND, RADIANS_A_FRAME = 0.04, 0.1, 0.04


@dataclass
class Subject:
    """A scene, and the files made for it in `folder`."""

    program: str
    scene: Path
    size: str
    folder: Path
    preset: list[str]

    def file(self, name: str) -> Path:
        return self.folder / f"{self.scene.stem}-{self.size}-{name}"

    def render(self, name: str, *options: str | Path, scene: Path | None = None) -> Path:
        command = [self.program, "render", scene or self.scene, "--size", self.size, *options]
        run([*map(str, command), "-o", str(self.file(name))])
        return self.file(name)

    def view(self) -> Json:
        """The file's camera, how far it is from what it sees, and the exposure."""
        if not self.file("view.json").exists():
            small = ["--size", "96x54", "--spp", "16"]
            self.render("probe.png", *small, "--stats", self.file("stats.json"))
            colour = read_pfm(self.render("probe.pfm", *small, "--aov", "depth"))
            depths = np.frombuffer(self.file("probe.depth.pfm").read_bytes()[-4 * 96 * 54 :], "<f4")
            document = Glb(self.scene).json
            node = next(node for node in document["nodes"] if "camera" in node)
            view = {
                "matrix": local_matrix(node).tolist(),
                "fov": document["cameras"][node["camera"]]["perspective"]["yfov"],
                "distance": float(np.median(depths[depths > 0])),
                "radiance": float(np.median(colour[colour > 0])),
                "exposure": json.loads(self.file("stats.json").read_text())["exposure"],
            }
            self.file("view.json").write_text(json.dumps(view))
        found: Json = json.loads(self.file("view.json").read_text())
        return found

    def camera(self, moving: bool, first: int = HISTORY_FRAMES, count: int = 1) -> list[str]:
        """Options for frames of a path that passes the file's view at frame HISTORY_FRAMES."""
        view = self.view()
        right, _, back, eye = np.array(view["matrix"])[:3].T
        views = []
        for frame in range(first + count):
            swing = np.sin(RADIANS_A_FRAME * (frame - HISTORY_FRAMES)) * moving
            place = eye + swing * SWING_ASIDE * view["distance"] * right
            aim = place + swing * SWING_ROUND * view["fov"] * right - back
            fov = float(np.degrees(view["fov"]))
            views.append({"look_from": place.tolist(), "look_at": aim.tolist(), "fov": fov})
        path = self.file(f"path-{'moving' if moving else 'still'}-{len(views)}.json")
        if not path.exists():
            path.write_text(json.dumps(views))
        frames = f"{first}:{first + count - 1}"
        return ["--camera-path", str(path), "--frames", frames, "--exposure", str(view["exposure"])]

    def frames(self, name: str, moving: bool, count: int, *options: str) -> list[Path]:
        self.render(f"{name}-##.png", *self.camera(moving, count=count), *options)
        return [self.file(f"{name}-{HISTORY_FRAMES + i}.png") for i in range(count)]

    def realtime(self) -> list[str]:
        return [*self.preset, "--warm-up", str(HISTORY_FRAMES)]

    def reference(self, samples: int) -> Path:
        path = self.file(f"reference-{samples}-{HISTORY_FRAMES}.png")
        if not path.exists():
            self.frames(f"reference-{samples}", False, 1, "--spp", str(samples), "--seed", "77")
        return path

    def corners(self) -> list[tuple[int, int]]:
        """Of a window at the centre of each cell of a grid."""
        columns, rows = (
            [(2 * i + 1) * int(side) // (2 * count) - WINDOW_SIDE // 2 for i in range(count)]
            for side, count in zip(self.size.split("x"), WINDOW_GRID, strict=True)
        )
        return [(x, y) for y in rows for x in columns]

    def windows(self, name: str, *options: str) -> list[Path]:
        """Those parts of the file's view, each by a camera with its own principal point."""
        paths = [self.file(f"{name}-window-{i:02}.png") for i in range(len(self.corners()))]
        if all(path.exists() for path in paths):
            return paths
        view, (width, height) = self.view(), map(int, self.size.split("x"))
        _, _, back, eye = np.array(view["matrix"])[:3].T
        focal = height / 2 / np.tan(view["fov"] / 2)
        place = {"look_from": eye.tolist(), "look_at": (eye - back).tolist()}
        views = [
            {
                **place,
                "camera_matrix": [
                    [focal, 0, (width - 1) / 2 - x],
                    [0, focal, (height - 1) / 2 - y],
                    [0, 0, 1],
                ],
                "image_width": WINDOW_SIDE,
                "image_height": WINDOW_SIDE,
            }
            for x, y in self.corners()
        ]
        self.file("windows.json").write_text(json.dumps(views))
        listing = str(self.file("windows.json"))
        path = ["--camera-path", listing, "--exposure", str(view["exposure"])]
        size = ["--size", f"{WINDOW_SIDE}x{WINDOW_SIDE}"]
        self.render(f"{name}-window-##.png", *size, *path, *options)
        return paths


def flip(reference: Path, test: Path) -> float:
    import flip_evaluator

    return float(flip_evaluator.evaluate(str(reference), str(test), "LDR", applyMagma=False)[1])


def steps_between(paths: list[Path]) -> Array:
    import flip_evaluator

    pictures = np.array([flip_evaluator.load(str(path)) for path in paths])
    steps: Array = 255 * np.abs(np.diff(pictures, axis=0)).mean(axis=3)
    return steps


def measure_time(s: Subject) -> Json:
    report = s.file("bench.json")
    options = ["--size", s.size, "--runs", "40", "--json", str(report), *s.preset]
    run([s.program, "bench", str(s.scene), *options])
    row = json.loads(report.read_text())["results"][0]
    post = {name: row["stage_ms"][name] for name in ("denoise", "scale")}
    return {"gpu_ms": row["render_ms"], "wall_ms": row["wall_ms"], **post}


def measure_error(s: Subject, samples: int) -> Json:
    pictures = {
        "plain": s.frames("plain", False, 1, "--spp", str(PLAIN_SAMPLES)),
        "still": s.frames("still", False, 1, *s.realtime()),
        "moving": s.frames("moving", True, 1, *s.realtime()),
    }
    return {name: flip(s.reference(samples), paths[0]) for name, paths in pictures.items()}


def measure_window_error(s: Subject, samples: int) -> Json:
    import flip_evaluator

    def cut(name: str, moving: bool) -> list[Array]:
        whole = flip_evaluator.load(str(s.frames(name, moving, 1, *s.realtime())[0]))
        return [whole[y : y + WINDOW_SIDE, x : x + WINDOW_SIDE].copy() for x, y in s.corners()]

    def plain(spp: int, seed: str) -> list[Array]:
        paths = s.windows(f"plain-{spp}", "--spp", str(spp), "--seed", seed)
        return [flip_evaluator.load(str(path)) for path in paths]

    def error(reference: Array, test: Array) -> float:
        errors = flip_evaluator.evaluate(reference, test, "LDR", applyMagma=False)[0]
        return float(errors[WINDOW_MARGIN:-WINDOW_MARGIN, WINDOW_MARGIN:-WINDOW_MARGIN].mean())

    references = plain(samples, "77")
    pictures = {
        "plain": plain(PLAIN_SAMPLES, "0"),
        "still": cut("still", False),
        "moving": cut("moving", True),
    }
    return {
        name: float(np.mean([error(*pair) for pair in zip(references, windows, strict=True)]))
        for name, windows in pictures.items()
    }


def measure_flicker(s: Subject) -> Json:
    steps = steps_between(s.frames("flicker", False, FLICKER_FRAMES, *s.realtime()))
    plain = [
        s.frames(f"seed{seed}", False, 1, "--spp", str(PLAIN_SAMPLES), "--seed", seed)[0]
        for seed in "12"
    ]
    return {
        "mean": float(steps.mean()),
        "worst": float(np.quantile(steps, 0.999)),
        "plain_mean": float(steps_between(plain).mean()),
    }


def add_lamp(s: Subject, path: Path, last_lit_frame: int) -> None:
    """Writes the scene with a point light between the camera and its subject.

    glTF cannot animate an intensity, so the light goes out by leaping far away.
    """
    view, glb = s.view(), Glb(s.scene)
    right, up, back, eye = np.array(view["matrix"])[:3].T
    reach = 0.5 * view["distance"]
    place = eye + reach * (0.2 * view["fov"] * (right + up) - back)
    document = glb.json
    used = {"KHR_lights_punctual", *document.get("extensionsUsed", [])}
    document["extensionsUsed"] = sorted(used)
    extensions = document.setdefault("extensions", {})
    lights = extensions.setdefault("KHR_lights_punctual", {"lights": []})["lights"]
    lights.append({"type": "point", "intensity": 2 * np.pi * view["radiance"] * reach**2})
    lamp = {"KHR_lights_punctual": {"light": len(lights) - 1}}
    document["nodes"].append({"translation": place.tolist(), "extensions": lamp})
    document["scenes"][0]["nodes"].append(len(document["nodes"]) - 1)

    keys = np.array([0, last_lit_frame + 0.5, *place, *(place + 1e6 * reach * up)], "<f4").tobytes()
    glb.binary += bytes(-len(glb.binary) % 4)
    span = {"buffer": 0, "byteOffset": len(glb.binary), "byteLength": len(keys)}
    document["bufferViews"].append(span)
    glb.binary += keys
    document["buffers"][0]["byteLength"] = len(glb.binary)
    pair = {"bufferView": len(document["bufferViews"]) - 1, "componentType": 5126, "count": 2}
    first = len(document["accessors"])
    document["accessors"] += [{**pair, "type": "SCALAR"}, {**pair, "type": "VEC3", "byteOffset": 8}]
    channel = {"sampler": 0, "target": {"node": len(document["nodes"]) - 1, "path": "translation"}}
    sampler = {"input": first, "output": first + 1, "interpolation": "STEP"}
    document["animations"] = [{"channels": [channel], "samplers": [sampler]}]
    glb.write(path)


def measure_ghost(s: Subject) -> Json:
    def blocks(path: Path) -> Array:
        light = np.minimum(read_pfm(path).mean(axis=2), 20 * s.view()["radiance"])
        down, across = light.shape[0] // 8, light.shape[1] // 8
        means: Array = light[: 8 * down, : 8 * across].reshape(8, down, 8, across).mean(axis=(1, 3))
        return means

    last = HISTORY_FRAMES + GHOST_FRAMES[-1]
    options = [*s.realtime(), "--fps", "1"]
    add_lamp(s, s.file("lamp.glb"), HISTORY_FRAMES)
    frames = ["--frames", f"{HISTORY_FRAMES}:{last}"]
    s.render("ghost-##.pfm", *options, *frames, scene=s.file("lamp.glb"))
    dark = blocks(s.render("dark.pfm", *s.realtime()))
    extra = {
        i: blocks(s.file(f"ghost-{HISTORY_FRAMES + i}.pfm")) - dark for i in (0, *GHOST_FRAMES)
    }
    left = {str(i): float(extra[i].sum() / extra[0].sum()) for i in GHOST_FRAMES}
    worst = extra[GHOST_FRAMES[-1]] / np.maximum(extra[0], extra[0].mean())
    return {**left, "worst": float(worst.max())}


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("scenes", nargs="+", type=Path, help=".glb files with a camera")
    parser.add_argument("--wavetrace", default="build/bin/wavetrace")
    parser.add_argument("--size", default="1920x1080")
    parser.add_argument("--measure", default="time,error,flicker,ghost")
    parser.add_argument("--reference-spp", type=int, default=2048)
    parser.add_argument("--windows", action="store_true", help="measure the error in windows")
    parser.add_argument("--options", default="", help="further options for the real-time frames")
    parser.add_argument("--keep", type=Path, help="keep the pictures here, and reuse references")
    args = parser.parse_args()
    preset = ["--preset", "realtime", *args.options.split()]
    error = measure_window_error if args.windows else measure_error

    def measure_scene(s: Subject) -> Json:
        ways: dict[str, Callable[[], Json]] = {
            "time": lambda: measure_time(s),
            "error": lambda: error(s, args.reference_spp),
            "flicker": lambda: measure_flicker(s),
            "ghost": lambda: measure_ghost(s),
        }
        return {name: way() for name, way in ways.items() if name in args.measure.split(",")}

    def measure(folder: Path) -> Json:
        return {
            scene.stem: measure_scene(Subject(args.wavetrace, scene, args.size, folder, preset))
            for scene in args.scenes
        }

    return print_figures(measure, args.keep)


if __name__ == "__main__":
    sys.exit(main())
