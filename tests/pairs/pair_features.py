"""The features whose pairs are tried, and what each needs beside it.

A feature's name is its option, with its value where values differ in kind. docs/cli.md lists the
pairs that are refused. The table here has only what cannot be stated, or is warned of.
"""

from dataclasses import dataclass

Row = frozenset[str]


@dataclass(frozen=True)
class Feature:
    name: str
    value: str | None  # of its option; None if it has none, or if it depends on the row
    group: str  # a row has one feature of a group at most
    needs: tuple[str, ...]  # each is a choice, such as "a | b"
    traits: frozenset[str]

    @property
    def option(self) -> str:
        return self.name.split()[0][2:] if self.name.startswith("--") else ""


FEATURES: dict[str, Feature] = {}


def add(name: str, value: object = None, *needs: str, group: str = "", traits: str = "") -> None:
    """Traits: `neutral` changes no bit, `knob` must change some, `plain` also goes to the plain
    render, and beside one that `hides` the picture or is `noisy`, other pairs are not tried."""
    words = name.split()
    if name.startswith("--") and len(words) > 1:
        group, value = group or words[0], words[1] if value is None else value
    text = None if value is None else str(value)
    FEATURES[name] = Feature(name, text, group or name, needs, frozenset(traits.split()))


def either(prefix: str) -> str:
    return " | ".join(name for name in FEATURES if name.startswith(prefix))


def having(trait: str, row: Row) -> list[str]:
    return sorted(name for name in row if trait in FEATURES[name].traits)


for command in ("render", "batch", "merge", "render --mpi", "batch --mpi"):
    add(command, group="command")
add("bench", group="command", traits="hides")
add("fit", None, "--material | --emission | --texture | --light", group="command", traits="hides")
BATCH = either("batch")

PLACED = "--look-from | --extrinsics | --camera-path | no camera"
add(".glb", group="format")
add(".usda", group="format")
for extension in (".obj", ".ply", ".stl"):
    add(extension, None, PLACED, group="format")
for extension in (".exr", ".pfm", ".png", ".jpg"):
    add(extension, group="picture")
REQUIRED = [
    " | ".join(name for name, feature in FEATURES.items() if feature.group == group)
    for group in ("command", "format", "picture")
]

RICH, TIMED = ".glb | .usda", "--time | --frames | --shutter"
for content in ("instances", "point light", "sun"):
    add(content, None, RICH)
for content in ("moving object", "skin", "deforming mesh", "moving camera"):
    add(content, None, RICH, TIMED)
for content in ("texture", "alpha mask", "blended alpha", "solid glass", "mirror"):
    add(content, None, RICH + " | .obj")
for content in ("lamp", "many lights"):
    add(content, None, RICH + " | .obj")
for content in ("normal map", "layered material", "thin glass", "spot light"):
    add(content, None, ".glb")
add("dispersion", None, ".glb", "solid glass")
add("vertex colours", None, ".glb | .ply")
add("sphere", None, ".usda")
add("area light", None, ".usda")
add("no camera", None, "--write-camera")
MOVING = "moving object | skin | deforming mesh"

for always in ("--output", "--size", "--spp", "--stats"):
    add(always, traits="always")
FIRST_HIT = "depth,normal,distance,position,geometric-normal,albedo,roughness,metallic,uv"
add("--aov depth", FIRST_HIT + ",instance,material", group="first hit")
add("--aov diffuse", "diffuse,specular,emission", group="parts")
add("--aov guide-albedo", "guide-albedo,guide-normal", group="guides")
for aov in ("motion", "variance", "samples", "alpha", "cryptomatte"):
    add(f"--aov {aov}", group=aov)
add("--transparent", traits="plain")
add("--shadow-catcher", traits="plain")
add("--ground-height", -0.9, "--shadow-catcher", traits="plain")
add("--half", None, ".exr")
add("--write-camera")
add("--denoiser oidn")
add("--denoiser temporal")
add("--tonemap", "aces", ".png | .jpg")
add("--exposure auto", None, ".png | .jpg")
add("--exposure -1", None, ".png | .jpg")
add("--debug-view", traits="hides")
add("--frames", "1:2")
add("--fps", 16, "--frames")
add("--quiet", traits="neutral")

add("--scene", 1)
add("--variant")
add("--subdivision", 2)
add("--animation", "Play", "moving object")
add("--time", 0.07)
add("--overrides")
add("--asset-root", ".", traits="neutral")
add("--allow-missing")
add("--strict", traits="neutral")
for environment in ("FILE", "0.9,0.7,0.5", "studio"):
    add(f"--env {environment}")
add("--env-rotation", 90, "--env FILE")
add("--env-intensity", 0.5, "--env FILE | --env 0.9,0.7,0.5")

add("--camera", "Side")
add("--look-from", "-2,6.5,5")
add("--look-at", "0,-0.6,0")
add("--fov", 56)
add("--intrinsics", traits="plain")
add("--extrinsics")
add("--camera-path")
add("--turntable", 3)
add("--orthographic", traits="plain")
add("--view-height", 6, traits="plain")
add("--aperture-radius", 0.25, traits="plain")
add("--focus-distance", 4, "--aperture-radius")
add("--shutter", 0.08, MOVING + " | moving camera")

add("--preset realtime")
add("--noise-threshold", 0.3)
add("--min-spp", 32, "--noise-threshold")
add("--time-limit", 600, traits="neutral")
add("--checkpoint", traits="neutral")
add("--checkpoint-interval", 0.01, "--checkpoint", traits="neutral")
for mode in ("di", "gi", "pt"):
    add(f"--restir {mode}")
RESTIR = either("--restir ")
add("--restir-m-cap", 2, RESTIR, traits="knob")
add("--restir-candidates", 4, RESTIR, "many lights | --env FILE", traits="knob")
add("--restir-taps", 5, RESTIR, traits="knob")
add("--restir-lag", 4, "--restir gi | --restir pt")
add("--nrc")
add("--nrc-footprint", 3, "--nrc", traits="knob")
add("--nrc-paths", 2048, "--nrc", traits="knob")
add("--nrc-warm-up", 100, "--nrc", traits="knob")
add("--nrc-plain", None, "--nrc")
add("--render-scale", 0.75)
add("--scaler temporal")
add("--scaler spatial", None, "--render-scale")
TEMPORAL = "--denoiser temporal | --scaler temporal | --preset realtime"
add("--ray-budget", 1.5, TEMPORAL)
add("--sharpness", 0.6, TEMPORAL, traits="knob")
add("--warm-up", 3, f"{TEMPORAL} | {RESTIR} | --nrc", traits="knob")
add("--bounces", 3, traits="plain")
add("--roulette-start", 1, traits="knob")
add("--seed", 7, traits="knob")
add("--sample-offset", 512, traits="knob")
CASTER = "solid glass | mirror"
add("--caustics on", None, CASTER, "lamp | point light | sun | --env FILE")
add("--caustics off", traits="plain")
add("--photons", 6000, "--caustics on", traits="knob")
add("--light-tree off")
add("--light-tree on")
add("--light-candidates", 4)
add("--estimator light")
add("--estimator bsdf", traits="noisy")
add("--indirect-clamp", 0.4, traits="plain")
add("--clamp-mode", "distance", "--indirect-clamp", traits="plain")
add("--normal-maps", "primary", traits="plain")

for traversal in ("query", "pipeline", "compute"):
    add(f"--traversal {traversal}")
add("--schedule wavefront")
add("--schedule megakernel")
for sort in ("none", "material", "morton", "id"):
    add(f"--sort {sort}")
SORTED = "--sort material | --sort morton | --sort id"
add("--merge-cheap", "on", SORTED)
for lever in ("--dgc-execset", "--octant-queues", "--sort-origins"):
    add(lever)
for lever in ("--fuse-primary", "--inline-shadows", "--persistent"):
    add(f"{lever} on")
    add(f"{lever} off")
add("--fuse-bounce", "on")
add("--refill", "on")
add("--wavefront-depth", 2)
add("--overlap-tails on", None, "--wavefront-depth", traits="neutral")
add("--overlap-tails off", traits="neutral")
add("--edits", "live")
add("--merge-budget", 0)
add("--macro-tiles", 5, traits="neutral")
add("--pool-size", 2048, traits="neutral")
add("--profile", traits="neutral")

add("--device", 0, traits="neutral")
add("--devices", "0,0", traits="neutral")
for sharing in ("mode tile", "mode sample", "transfer host", "transfer staged", "wait all"):
    add(f"--mgpu-{sharing}", None, "--devices", traits="neutral")
add("--validation", traits="neutral")

add("--runs", 3, "bench", traits="hides")
add("--sweep", "seed=3", "bench", traits="hides")
for flag in ("--registers", "--lanes", "--json"):
    add(flag, None, "bench", traits="hides")
add("--jobs", 1, BATCH, traits="neutral")
add("--journal", "journal", BATCH, traits="neutral")
add("--redo", None, BATCH, traits="neutral")
for option in ("--view", "--mask", "--material", "--steps", "--any-size"):
    add(option, None, "fit", traits="hides")
add("--emission", "Lamp", "fit", "lamp", traits="hides")
add("--texture", "Picture", "fit", "texture", traits="hides")
add("--light", None, "fit", "point light | --env FILE | --env 0.9,0.7,0.5", traits="hides")
add("--parameters", "base-color", "fit", "--material", traits="hides")
add("--texture-size", 4, "fit", "--texture", traits="hides")
add("--tolerance", 0.01, "fit", traits="hides")
add("--reduce", 2, "fit", traits="hides")

SAMPLED_AOVS = either("--aov ").replace("--aov depth | ", "").replace("--aov motion | ", "")
WAVEFRONT_LEVERS = (
    f"{SORTED} | --dgc-execset | --octant-queues | --sort-origins | --fuse-bounce | --refill"
    " | --wavefront-depth | --fuse-primary on | --inline-shadows on | --overlap-tails on"
)
# The first has no effect beside the second, and a warning must name both.
WARNED = [
    (WAVEFRONT_LEVERS, "--schedule megakernel"),
    ("--fuse-bounce", f"{SORTED} | --dgc-execset"),
    ("--octant-queues | --sort-origins", "--fuse-bounce"),
    ("--dgc-execset", "--sort none"),
    ("--persistent on", "--traversal pipeline"),
    ("--overlap-tails on", "--persistent off | --traversal query | --traversal pipeline"),
    ("--overlap-tails on", f"--refill | {RESTIR} | --nrc | --caustics on | {TEMPORAL}"),
    ("--sharpness", "--scaler spatial"),
    ("--photons", "--caustics off"),
    ("--merge-cheap", "--schedule megakernel | --sort none"),
    ("--subdivision", ".glb | .obj | .ply | .stl"),
    ("--estimator bsdf", "point light | spot light | sun"),
    ("--light-candidates", "--estimator bsdf"),
    (either("--aov "), "merge"),
]
# These contradict each other in the scene, are no pair of one command, or are refused by a third.
MEANINGLESS = [
    ("no camera", "--camera | --look-from | --extrinsics | --camera-path | moving camera"),
    ("--ray-budget", f"{SAMPLED_AOVS} | --transparent | --shadow-catcher | --denoiser oidn"),
    ("merge", "--debug-view | --write-camera"),
    ("bench", ".pfm | .png | .jpg | --warm-up"),  # its --warm-up is another option
]
# Each two of these work, but the three are refused, or one then has no effect.
TRIPLES = [
    ("--checkpoint", "--shutter", "--denoiser oidn | --aov guide-albedo"),
    ("--preset realtime", "--denoiser oidn", "--sharpness | --ray-budget | --warm-up"),
]
