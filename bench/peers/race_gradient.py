#!/usr/bin/env python3
"""Races a gradient step against Mitsuba 3's `prb`; see docs/performance.md.

A step renders, takes the mean squared error against a grey picture, and finds its gradient from as
many independent samples, by the colour of every untextured diffuse or plastic material and the
roughness of the rough ones. wavetrace is timed by the host's clock, with its edits and copies.
Mitsuba is charged only for its kernels on the GPU, which none of its settings could undercut.
"""

import argparse
import importlib
import json
import os
import statistics
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from glb import Glb, Json
from pictures import run
from race_mitsuba import WARM_UP_SECONDS, Worker, find_driver
from surface import read_surface

TARGET = 0.1
BASE_COLOR, ROUGHNESS = 1, 2
# Mitsuba's flags that could matter: thread reordering, and summing in a warp before an atomic.
SETTINGS = {
    "plain": {"ShaderExecutionReordering": False, "ScatterReduceLocal": True},
    "reordering": {"ShaderExecutionReordering": True, "ScatterReduceLocal": True},
    "direct-atomics": {"ShaderExecutionReordering": False, "ScatterReduceLocal": False},
}


class Contender:
    """A loaded scene, and its gradient step under one of the settings."""

    def __init__(self, path: Path, setting: str, options: argparse.Namespace) -> None:
        if options.cache:
            folder = options.cache / f"{path.stem}-{setting}"
            folder.mkdir(parents=True, exist_ok=True)
            os.environ["DRJIT_CACHE_DIR"] = str(folder)
        self.dr: Any = importlib.import_module("drjit")
        convert: Any = importlib.import_module("convert")
        self.mi, self.options = convert.mi, options
        self.mi.set_variant(options.variant)
        for flag, value in (SETTINGS[setting] | {"KernelHistory": True}).items():
            self.dr.set_flag(getattr(self.dr.JitFlag, flag), value)
        glb = Glb(path)
        self.scene = convert.load_scene(glb)
        self.integrator = convert.load_integrator(options.bounces, "prb")
        self.sensor = convert.load_sensor(
            glb, glb.frame(options.pixels), "independent", options.spp
        )
        self.values = self.mi.traverse(self.scene)
        keys = list(self.values.keys())
        lamps = {key.split(".")[0] for key in keys if ".emitter." in key}
        keys = [key for key in keys if key.split(".")[0] not in lamps]
        self.colors = [
            k for k in keys if k.endswith((".reflectance.value", "diffuse_reflectance.value"))
        ]
        alphas = [k.replace("diffuse_reflectance.value", "alpha") for k in self.colors]
        self.keys = self.colors + [k for k in alphas if k in keys and k not in self.colors]
        self.values.keep(self.keys)
        for key in self.keys:
            self.dr.enable_grad(self.values[key])
        self.values.update()

    def step(self, seed: int) -> Json:
        dr = self.dr
        dr.kernel_history_clear()
        start = time.perf_counter()
        picture = self.mi.render(
            self.scene, self.values, sensor=self.sensor, integrator=self.integrator, seed=seed
        )
        dr.backward(dr.mean(dr.square(picture - TARGET), axis=None))
        gradients = {key: dr.grad(self.values[key]) for key in self.keys}
        dr.eval(gradients)
        dr.sync_thread()
        wall_ms = 1000 * (time.perf_counter() - start)
        kernel_ms = sum(kernel["execution_time"] for kernel in dr.kernel_history())
        for key in self.keys:
            dr.clear_grad(self.values[key])
        total = sum(float(gradients[key].numpy().sum()) for key in self.colors)
        return {"kernel_ms": kernel_ms, "wall_ms": wall_ms, "color_gradient": total}

    def prepare(self) -> Json:
        self.step(0)
        return {"version": self.mi.__version__}

    def time(self) -> Json:
        end = time.monotonic() + WARM_UP_SECONDS / 2
        while time.monotonic() < end:
            self.step(0)
        return medians([self.step(seed) for seed in range(self.options.steps)])


def medians(steps: list[Json]) -> Json:
    return {key: statistics.median(step[key] for step in steps) for key in steps[0]}


def time_wavetrace(path: Path, options: argparse.Namespace) -> Json:
    glb, materials = Glb(path), []
    for index, material in enumerate(glb.json["materials"]):
        surface = read_surface(material)
        plain = surface.texture is None and not any(surface.emission)
        if surface.kind in ("diffuse", "plastic") and plain:
            rough = surface.kind == "plastic" and surface.roughness > 0
            materials.append(f"{index}:{BASE_COLOR | ROUGHNESS * rough}")
    numbers = [*glb.frame(options.pixels), options.spp, options.bounces, 4 * options.steps]
    lines = run([options.program, str(path), *map(str, numbers), *materials], options.patience)
    *steps, check = (json.loads(line) for line in lines.splitlines())
    totals = [step | {"step_ms": step["render_ms"] + step["gradient_ms"]} for step in steps]
    return {**medians(totals), "materials": len(materials), **check}


def race(scene: Path, workers: dict[str, Worker], options: argparse.Namespace) -> Json:
    for worker in workers.values():
        worker.take_turn(time.monotonic() + options.patience)
    ours = time_wavetrace(scene, options)
    theirs = {setting: worker.result for setting, worker in workers.items()}
    figures: Json = {"wavetrace": ours, "mitsuba": theirs}
    if timed := [result for result in theirs.values() if "kernel_ms" in result]:
        best = min(timed, key=lambda result: float(result["kernel_ms"]))
        figures["speedup"] = best["kernel_ms"] / ours["step_ms"]
        figures["gradient_ratio"] = ours["color_gradient"] / best["color_gradient"]
    return figures


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    add = parser.add_argument
    add("scenes", nargs="+", type=Path, metavar="SCENE.glb")
    add("--program", default="build/tests/bench_gradient_step", help="wavetrace's side")
    add("--variant", default="cuda_ad_rgb", help="Mitsuba's; llvm_ad_rgb runs on the CPU")
    add("--settings", nargs="+", choices=SETTINGS, default=list(SETTINGS), help="Mitsuba's")
    add("--pixels", type=int, default=512 * 512, help="in the picture")
    add("--spp", type=int, default=16, help="in the render, and again in the gradient")
    add("--bounces", type=int, default=4, help="scattering events")
    add("--steps", type=int, default=5, help="that are timed")
    add("--cache", type=Path, help="a folder that keeps Mitsuba's kernels between runs")
    add("--patience", type=float, default=300, help="seconds before a step is given up")
    return parser.parse_args()


def main() -> int:
    options = parse_options()
    if options.variant.startswith("cuda"):
        find_driver()
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    with tempfile.TemporaryDirectory() as options.scratch:
        workers = {
            scene: {name: Worker(scene, name, options, Contender) for name in options.settings}
            for scene in options.scenes
        }
        everyone = [worker for group in workers.values() for worker in group.values()]
        try:
            with ThreadPoolExecutor() as pool:  # compiles
                list(pool.map(lambda scene: time_wavetrace(scene, options), options.scenes))
            for worker in everyone:
                worker.receive(time.monotonic() + options.patience)
            for scene, group in workers.items():
                print(json.dumps({scene.stem: race(scene, group, options)}), flush=True)
        finally:
            for worker in everyone:
                worker.process.kill()
    return int(any("failure" in worker.result for worker in everyone))


if __name__ == "__main__":
    sys.exit(main())
