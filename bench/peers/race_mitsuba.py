"""Mitsuba's side of the race: one process for each scene and sampler.

The processes compile side by side, then each waits for its turn to be timed alone on the GPU.
"""

import argparse
import contextlib
import ctypes
import importlib
import multiprocessing
import os
import statistics
import tempfile
import time
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import numpy as np
from glb import Glb, Json
from pictures import measure_noise

SAMPLERS = ("independent", "multijitter", "ldsampler")
DRIVER_LIBRARIES = {"DRJIT_LIBCUDA_PATH": "libcuda.so.1", "DRJIT_LIBOPTIX_PATH": "libnvoptix.so.1"}
DRIVER_FOLDERS = (
    "/usr/local/nvidia/lib64",
    "/usr/local/nvidia/lib",
    "/usr/lib/x86_64-linux-gnu",
    "/usr/lib64",
)
WARM_UP_SECONDS = 0.5


@dataclass(frozen=True)
class Launch:
    spp: int
    reordering: bool
    repeats: int


def find_driver() -> None:
    """Tells Dr.Jit where CUDA and OptiX are if the loader does not know, or says what is wrong."""
    for variable, name in DRIVER_LIBRARIES.items():
        pattern = name.removesuffix("1") + "*"
        found = [str(path) for folder in DRIVER_FOLDERS for path in Path(folder).glob(pattern)]
        causes = []
        for candidate in [os.environ[variable]] if variable in os.environ else [name, *found]:
            try:
                ctypes.CDLL(candidate)
            except OSError as error:
                causes.append(str(error))
            else:
                os.environ[variable] = candidate
                break
        else:
            raise RuntimeError(
                f"Mitsuba's CUDA variant needs {name} from NVIDIA's driver, and it cannot be "
                f"loaded ({'; '.join(causes)}). Also searched {', '.join(DRIVER_FOLDERS)}. Name it "
                f"in {variable}; a container gets it with the driver's `graphics` capability."
            )


def launches(sampler: str, options: argparse.Namespace) -> list[Launch]:
    """Each is a kernel to compile. Stratified samplers have nothing to offer at 1 spp."""
    reordering = not options.no_reordering
    batch = Launch(options.batch_spp, reordering, 1)
    if sampler != "independent":
        return [batch]
    return [Launch(1, reordering, 5), Launch(1, not reordering, 5), batch]


class Contender:
    """A loaded scene, and the ways in which one sampler renders it."""

    def __init__(self, path: Path, sampler: str, options: argparse.Namespace) -> None:
        self.start = time.monotonic()
        self.dr: Any = importlib.import_module("drjit")
        self.convert = importlib.import_module("convert")
        self.convert.mi.set_variant(options.variant)
        self.dr.set_flag(self.dr.JitFlag.KernelHistory, True)
        self.glb, self.sampler, self.options = Glb(path), sampler, options
        self.scene = self.convert.load_scene(self.glb)
        self.integrator = self.convert.load_integrator(options.bounces)
        frame = self.glb.frame(options.pixels)
        self.sensors = {
            launch: self.convert.load_sensor(self.glb, frame, sampler, launch.spp)
            for launch in launches(sampler, options)
        }

    def launch(self, launch: Launch, seed: int) -> Json:
        """Times only the GPU's work: not tracing, compiling or developing the film."""
        self.dr.set_flag(self.dr.JitFlag.ShaderExecutionReordering, launch.reordering)
        self.dr.kernel_history_clear()
        start = time.perf_counter()
        self.integrator.render(self.scene, self.sensors[launch], seed=seed, develop=False)
        self.dr.sync_thread()
        wall_ms = 1000 * (time.perf_counter() - start)
        kernels = self.dr.kernel_history()
        return {
            "sample_ms": sum(kernel["execution_time"] for kernel in kernels) / launch.spp,
            "wall_sample_ms": wall_ms / launch.spp,
            "compile_ms": sum(kernel.get("backend_time", 0) for kernel in kernels),
        }

    def prepare(self) -> Json:
        """Compiles every kernel and measures the noise; neither needs the GPU to itself."""
        options = self.options
        compile_ms = sum(self.launch(launch, 0)["compile_ms"] for launch in self.sensors)
        frame = self.glb.frame(options.noise_pixels)
        sensor = self.convert.load_sensor(self.glb, frame, self.sampler, options.noise_spp)
        pictures = [
            np.array(self.integrator.render(self.scene, sensor, seed=seed))
            for seed in range(options.seeds)
        ]
        self.dr.flush_malloc_cache()
        self.dr.sync_thread()
        seconds = time.monotonic() - self.start
        return measure_noise(np.array(pictures)) | {"compile_ms": compile_ms, "prepare_s": seconds}

    def time(self) -> Json:
        # The independent sampler goes first, and brings the clocks up for the others.
        if self.sampler == "independent":
            end = time.monotonic() + WARM_UP_SECONDS
            while time.monotonic() < end:
                self.launch(next(iter(self.sensors)), 0)
        results = []
        for launch in self.sensors:
            runs = [self.launch(launch, seed) for seed in range(launch.repeats)]
            medians = {key: statistics.median(run[key] for run in runs) for key in runs[0]}
            results.append({"spp": launch.spp, "reordering": launch.reordering} | medians)
        self.dr.flush_malloc_cache()
        self.dr.sync_thread()
        return {"launches": results, "version": self.convert.mi.__version__}


def serve(
    pipe: Connection,
    make: Callable[..., Any],
    path: Path,
    sampler: str,
    options: argparse.Namespace,
) -> None:
    """Sends the noise, waits for a word, sends the times. A failure is sent in place of either."""
    # OptiX's cache is a database, which processes that compile at once would wait for.
    os.environ["DRJIT_CACHE_DIR"] = tempfile.mkdtemp(dir=options.scratch)
    try:
        contender = make(path, sampler, options)
        pipe.send(contender.prepare())
        pipe.recv()
        pipe.send(contender.time())
    except Exception:
        pipe.send({"failure": traceback.format_exc(limit=-2).strip()})
    # Closing a CUDA context would disturb whoever is timed next.
    pipe.poll(None)


class Worker:
    """The parent's handle on a `serve` process. `result` gathers what the process has sent."""

    def __init__(
        self,
        path: Path,
        sampler: str,
        options: argparse.Namespace,
        make: Callable[..., Any] = Contender,
    ) -> None:
        context = multiprocessing.get_context("spawn")
        self.pipe, far_end = context.Pipe()
        self.process = context.Process(
            target=serve, args=(far_end, make, path, sampler, options), daemon=True
        )
        self.process.start()
        far_end.close()
        self.result: Json = {}

    def receive(self, deadline: float) -> None:
        try:
            if self.pipe.poll(max(deadline - time.monotonic(), 0)):
                self.result |= self.pipe.recv()
                return
            self.result["failure"] = "no answer in time; raise --patience"
        except (EOFError, OSError):
            self.process.join()
            self.result["failure"] = f"the process ended with status {self.process.exitcode}"
        self.process.kill()
        self.process.join()

    def take_turn(self, deadline: float) -> None:
        if "failure" not in self.result:
            # `receive` reports a process that has died.
            with contextlib.suppress(BrokenPipeError):
                self.pipe.send("go")
            self.receive(deadline)
