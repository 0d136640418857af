#!/usr/bin/env python3
"""Times, from Python, a material edit, a render of 256x256 at one sample, and reading it back."""

import argparse
import statistics
import time
from pathlib import Path

import wavetrace as wt


def rate(renderer: wt.Renderer, scene: wt.Scene, seconds: float, bounces: int | None) -> float:
    material = scene.materials[0]
    times: list[float] = []
    renderer.render(scene, bounces=bounces)
    end = time.perf_counter() + seconds
    while (start := time.perf_counter()) < end:
        material.base_color = (0.5, 0.4, 0.2 + 0.1 * (len(times) % 5))
        renderer.render(scene, bounces=bounces)
        times.append(time.perf_counter() - start)
    return 1 / statistics.median(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenes", nargs="+", type=Path)
    parser.add_argument("--seconds", type=float, default=0.4)
    parser.add_argument("--schedule", default="auto")
    args = parser.parse_args()
    persistent = "off" if args.schedule == "megakernel" else "auto"
    options = {"schedule": args.schedule, "persistent": persistent}
    with wt.Renderer(size=(256, 256), spp=1, **options) as renderer:
        print(f"{renderer.device['name']}: rounds a second, with 4 bounces and with no limit")
        for path in args.scenes:
            scene = wt.load(path)
            rates = (
                rate(renderer, scene, args.seconds, 4),
                rate(renderer, scene, args.seconds, None),
            )
            print(f"{path.stem:16} {rates[0]:6.0f} {rates[1]:6.0f}", flush=True)


if __name__ == "__main__":
    main()
