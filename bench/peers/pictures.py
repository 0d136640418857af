"""Gets pictures from the wavetrace program, and measures the noise in pictures."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
from glb import Array, Json

# Added to the squared reference, so that black pixels do not rule the relative error.
DARK = 0.01
TRIMMED = 0.001
# The first bounce that Russian roulette may end, in both renderers.
ROULETTE_START = 3


def run(command: list[str], timeout_seconds: float | None = None) -> str:
    """The command's output. A failure raises, with what the command said."""
    done = subprocess.run(
        command, capture_output=True, text=True, timeout=timeout_seconds, check=False
    )
    if done.returncode:
        raise RuntimeError(f"{' '.join(command)}: status {done.returncode}: {done.stderr.strip()}")
    return done.stdout


def print_figures(measure: Callable[[Path], Json], keep: Path | None) -> int:
    """Measures in `keep`, or else in a scratch folder, and prints JSON. Returns the exit status."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = keep or Path(scratch)
        try:
            folder.mkdir(parents=True, exist_ok=True)
            print(json.dumps(measure(folder), indent=2))
        except (OSError, RuntimeError) as failure:
            print(failure, file=sys.stderr)
            return 1
    return 0


def frame_options(size: tuple[int, int], bounces: int) -> list[str]:
    depth = ["--bounces", str(bounces), "--roulette-start", str(ROULETTE_START)]
    return ["--size", f"{size[0]}x{size[1]}", *depth]


def read_pfm(path: Path) -> Array:
    """Rows from the top."""
    _, size, scale, data = path.read_bytes().split(b"\n", 3)
    width, height = map(int, size.split())
    return np.frombuffer(data, "<f4" if float(scale) < 0 else ">f4").reshape(height, width, 3)[::-1]


def render_wavetrace(
    program: str, scene: Path, options: list[str], timeout_seconds: float | None = None
) -> Array:
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "picture.pfm")
        run([program, "render", str(scene), "-o", str(output), *options], timeout_seconds)
        return read_pfm(output)


def measure_noise(pictures: Array) -> dict[str, float]:
    """The relative MSE of one picture, from a stack of them with independent seeds.

    Each is compared with the mean of the others, so that a firefly cannot enlarge its own
    denominator. That mean's noise adds 1 / (count - 1) of the error, which is taken out.
    The trimmed figure leaves out the worst pixels, and repeats better where fireflies rule.
    """
    count = len(pictures)
    others = (pictures.sum(axis=0, dtype=np.float64) - pictures) / (count - 1)
    errors = ((pictures - others) ** 2 / (others**2 + DARK)).mean(axis=(0, 3)) * (count - 1) / count
    if not np.isfinite(errors).all():
        raise ValueError(f"{np.count_nonzero(~np.isfinite(errors))} pixels are not finite")
    return {
        "relative_mse": float(errors.mean()),
        "trimmed_mse": float(errors[errors <= np.quantile(errors, 1 - TRIMMED)].mean()),
        "mean": float(pictures.mean(dtype=np.float64)),
    }
