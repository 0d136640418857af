#!/usr/bin/env python3
"""Checks, region by region, that many ReSTIR frames average to plain path tracing's picture.

The camera steps aside and back again and again, so that reprojected history is always in use. The
regions are a grid of 4 by 4, and the pixels on each side of an edge in the direct light. For each
mode this prints the region that differs most, as a share of plain's, and that share's noise.
"""

import argparse
import json
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parent / "peers"))

from glb import Array, Json
from many_lights import write_scene
from pictures import frame_options, print_figures, read_pfm, run
from restir import Race, begin_race

GRID = 4
EDGE_CONTRAST = 1.5
# Each run is a step aside and three frames in place. Runs are grouped to tell the noise.
RUN = 4
GROUPS = 8
STEP = 6  # frames of restir.py's camera


def find_regions(direct: Array) -> dict[str, Array]:
    grey = direct.mean(axis=2)
    rows, columns = np.indices(grey.shape)
    cells = rows * GRID // grey.shape[0] * GRID + columns * GRID // grey.shape[1]
    regions = {f"cell {cell}": cells == cell for cell in range(GRID * GRID)}
    beside = np.array([np.roll(grey, step, axis) for step in (-1, 1) for axis in (0, 1)])
    regions["lit edges"] = grey > EDGE_CONTRAST * beside.min(axis=0)
    regions["dark edges"] = EDGE_CONTRAST * grey < beside.max(axis=0)
    return regions


def region_sums(race: Race, views: list[Json], options: list[str], masks: Array) -> Array:
    """Renders the views, and gives each group's sums over the regions of the last view."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "path.json")
        path.write_text(json.dumps(views))
        command = [race.program, "render", str(race.scene), "-o", f"{folder}/####.pfm"]
        run([*command, *race.options, "--camera-path", str(path), *options])
        frames = [frame for frame, view in enumerate(views) if view == views[-1]]
        greys = (read_pfm(Path(folder, f"{frame:04}.pfm")).mean(axis=2) for frame in frames)
        sums = np.array([masks @ grey.ravel() for grey in greys])
    return np.array(sums.reshape(-1, len(frames) // min(GROUPS, len(frames)), len(masks)).mean(1))


def compare(race: Race, modes: list[str], frames: int, spp: int) -> Json:
    home, aside = (json.loads(race.path.read_text())[frame] for frame in (0, STEP))
    regions = find_regions(race.render([0], ["--bounces", "1", "--spp", "256", "--seed", "99"])[0])
    masks = np.array([mask.ravel() for mask in regions.values()], np.float64)
    each = ["--spp", str(frames * spp // GROUPS)]
    plain = np.concatenate(
        [
            region_sums(race, [home], [*each, "--seed", str(seed + 1)], masks)
            for seed in range(GROUPS)
        ]
    )
    views = [home if frame % RUN else aside for frame in range(frames)]
    lit = plain.mean(axis=0) > 0
    names, plain, masks = np.array(list(regions))[lit], plain[:, lit], masks[lit]
    report: Json = {}
    for mode in modes:
        own = region_sums(race, views, [f"--restir={mode}", "--spp", str(spp)], masks)
        shares = own.mean(axis=0) / plain.mean(axis=0) - 1
        noise = np.sqrt((own.var(axis=0, ddof=1) + plain.var(axis=0, ddof=1)) / GROUPS)
        worst = int(np.abs(shares).argmax())
        report[mode] = {
            "worst": f"{shares[worst]:+.2%} in {names[worst]}",
            "its_noise": f"{noise[worst] / plain.mean(axis=0)[worst]:.2%}",
            "edges": [
                f"{s:+.2%}" for name, s in zip(names, shares, strict=True) if "edges" in name
            ],
        }
    return report


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenes", nargs="+", help="files, or `lamps` for many_lights.py's yard")
    parser.add_argument("--wavetrace", default="build/bin/wavetrace", metavar="PROGRAM")
    parser.add_argument("--width", type=int, default=640)
    parser.add_argument("--runs", type=int, default=4, help=f"in each of {GROUPS} groups")
    parser.add_argument("--spp", type=int, default=16, help="of each frame")
    parser.add_argument("--modes", nargs="+", default=["di", "gi", "pt"])
    args = parser.parse_args()
    options = frame_options((args.width, args.width * 9 // 16), 4)

    def one(name: str, folder: Path) -> Json:
        scene = write_scene(folder) if name == "lamps" else Path(name)
        race = begin_race(args.wavetrace, scene, options, STEP, folder)
        return compare(race, args.modes, RUN * GROUPS * args.runs, args.spp)

    def in_folder(folder: Path) -> Json:
        with ThreadPoolExecutor() as pool:
            work = {Path(name).stem: pool.submit(one, name, folder) for name in args.scenes}
        return {name: done.result() for name, done in work.items()}

    return print_figures(in_folder, None)


if __name__ == "__main__":
    sys.exit(main())
