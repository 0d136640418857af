"""A row's scene, free of any format: objects on a slab, one for each kind of content."""

from dataclasses import dataclass, field, replace

import numpy as np
from glb import Array
from pair_features import Row

Color = tuple[float, ...]
DURATION = 0.125  # seconds that the animations take
CENTRE = np.array([0, 1.0, 0])  # of the bounds, which the slab and the mast fix
LOWEST = -0.3
DECOY = (0.05, 0.9, 0.9)  # the colour that an option must replace
BRIGHTER = 1.7  # what a fit must find of a light
# Each is an eye, what it looks at and its vertical field in degrees.
CAMERAS = {"Front": ((0, 5.4, 4.8), (0, -0.2, 0), 48), "Side": ((2.5, 5.6, 4), (0, -0.2, 0), 52)}
CAMERA_SHIFT = np.array([1.2, 0, 0])


@dataclass(frozen=True)
class Look:
    color: Color = (0.6, 0.6, 0.6)
    roughness: float = 0.5
    metallic: float = 0
    opacity: float = 1
    emission: float = 0
    kinds: tuple[str, ...] = ()  # the contents that it stands for


@dataclass(frozen=True)
class Part:
    name: str
    positions: Array
    faces: Array
    look: Look
    normals: Array | None = None
    uvs: Array | None = None
    colors: Array | None = None
    kind: str = ""  # how a file holds it, if not as a still mesh
    copies: tuple[Color, ...] = ((0, 0, 0),)

    def weights(self, points: Array) -> Array:
        """How much of `shift` each point takes. Meshes deform by leaning over."""
        return points[..., 1:2] if self.kind in ("skin", "deforming mesh") else points[..., :1] ** 0

    @property
    def shift(self) -> Array:
        shifts = {"moving object": (0.4, 0.9, 0), "skin": (0.9, 0, 0)}
        return np.array((shifts | {"deforming mesh": (0, 0, 0.9)}).get(self.kind, (0, 0, 0)), float)


@dataclass(frozen=True)
class Light:
    kind: str  # as glTF names it
    eye: Color  # it shines towards the origin
    intensity: float


@dataclass(frozen=True)
class Stage:
    parts: list[Part]
    lights: list[Light] = field(default_factory=list)
    row: Row = frozenset()  # the features that its file must serve
    double_sided: bool = False


def progress(seconds: float) -> float:
    return min(max(seconds / DURATION, 0), 1)


def frame_at(eye: Array | Color, target: Array | Color) -> Array:
    """The 4x4 matrix of a camera or light, which looks along its -Z."""
    z = np.subtract(eye, target) / np.linalg.norm(np.subtract(eye, target))
    x = np.cross([0, 1, 0], z)
    x /= np.linalg.norm(x)
    return np.vstack([np.column_stack([x, np.cross(z, x), z, eye]), [0, 0, 0, 1]])


def quads(name: str, frames: list[Array], look: Look, kind: str = "") -> Part:
    """Each frame is a centre and two half sides."""
    corners = np.array([(1, -1, -1), (1, 1, -1), (1, 1, 1), (1, -1, 1)])
    positions = np.concatenate([corners @ frame for frame in frames]).astype(float)
    faces = (4 * np.arange(len(frames))[:, None] + [0, 1, 2, 0, 2, 3]).reshape(-1, 3)
    textured = {"texture", "alpha mask", "normal map"} & set(look.kinds)
    uvs = np.tile(corners[:, 1:] / 2 + 0.5, (len(frames), 1)) if textured else None
    return Part(name, positions, faces, look, uvs=uvs, kind=kind)


def box(name: str, centre: Color, half: Color, look: Look, kind: str = "") -> Part:
    axes = np.diag(half)
    sides = [
        np.array([centre + sign * axes[i], sign * axes[i - 2], axes[i - 1]])
        for i in range(3)
        for sign in (-1, 1)
    ]
    return quads(name, sides, look, kind)


def sheet(centre: Color, half: float, facing: int = 1) -> Array:
    """Level, and facing up or down."""
    return np.array([centre, (half, 0, 0), (0, 0, -facing * half)])


def ball(name: str, centre: Color, look: Look, kind: str = "") -> Part:
    around, up = np.meshgrid(np.linspace(0, 2 * np.pi, 33), np.linspace(-1, 1, 17) * np.pi / 2)
    normals = np.dstack([np.sin(around) * np.cos(up), np.sin(up), np.cos(around) * np.cos(up)])
    first = np.arange(17 * 33).reshape(17, 33)[:-1, :-1, None]
    lower, upper = (first + np.array([0, 1, 34]))[1:], (first + np.array([0, 34, 33]))[:-1]
    normals = normals.reshape(-1, 3).round(7)
    faces = np.concatenate([lower, upper]).reshape(-1, 3)
    return Part(name, centre + 0.55 * normals, faces, look, normals, kind=kind)


def place(cell: int, height: float = 0.51) -> Color:
    return (1.5 * (cell % 4) - 2.25, height, 1.5 * (cell // 4) - 1.5)


def contents(row: Row) -> dict[str, Part]:
    cube, tall, white = (0.45, 0.5, 0.45), 0.58, (1.0, 1.0, 1.0)

    def marked(kind: str, color: Color = white, roughness: float = 0.5) -> Look:
        return Look(color, roughness, kinds=(kind,))

    glass = Look(white, 0, kinds=("solid glass", *{"dispersion"} & row))
    black = Look((0, 0, 0), kinds=("matte",))
    yellow, veil = Look((0.9, 0.8, 0.1)), Look((0.9, 0.1, 0.8), roughness=1, opacity=0.6)
    pole = box("Poles", (-2.8, 0.41, 2.05), (0.18, 0.4, 0.18), yellow, "instances")
    panel = sheet((-2.6, 2.2, -2), 0.2, -1)
    specks = [sheet((1.0 * (i % 6) - 2.5, 2.1, 1.2 * (i // 6) - 1.8), 0.08, -1) for i in range(24)]
    painted = box("Painted", place(11, 0.21), (0.5, 0.2, 0.5), Look(white))
    return {
        "instances": replace(pole, copies=tuple((1.1 * i, 0, 0) for i in range(6))),
        "moving object": box("Mover", place(4), cube, Look((0.9, 0.1, 0.1)), "moving object"),
        "skin": box("Skin", place(1), cube, Look((0.1, 0.1, 0.9)), "skin"),
        "deforming mesh": box("Morph", place(3), cube, Look((0.1, 0.8, 0.1)), "deforming mesh"),
        "solid glass": ball("Glass", place(5, tall), glass),
        "mirror": ball("Mirror", place(6, tall), Look((0.9, 0.8, 0.6), 0, 1)),
        "thin glass": quads("Pane", [sheet(place(6, 1.3), 0.7)], marked("thin glass", roughness=0)),
        "texture": quads("Picture", [sheet(place(8, 0.05), 0.7)], marked("texture")),
        "alpha mask": quads("Mask", [sheet(place(9, 0.7), 0.6)], marked("alpha mask")),
        "blended alpha": quads("Veil", [sheet(place(10, 0.8), 0.6)], veil),
        "normal map": quads("Bumps", [sheet(place(9, 0.03), 0.7)], marked("normal map")),
        "layered material": ball("Layers", place(7, tall), marked("layered", (0.5, 0.1, 0.1))),
        "vertex colours": replace(painted, colors=np.tile([0.9, 0.3, 0.05], (24, 1))),
        "sphere": ball("Sphere", place(7, tall), Look((0.9, 0.5, 0.1)), "sphere"),
        "--subdivision": quads("Cage", [sheet(place(11, 0.3), 0.5)], Look((0.1, 0.1, 0.1)), "cage"),
        "lamp": quads("Lamp", [sheet((0.8, 2.2, -1.9), 0.3, -1)], replace(black, emission=45)),
        "many lights": quads("Specks", specks, replace(black, emission=25)),
        "area light": quads("Area", [panel], replace(black, emission=90), "area light"),
    }


LIGHTS = {
    "point light": Light("point", (-1.4, 2.2, 0.9), 7),
    "spot light": Light("spot", (2, 2.2, 1.5), 12),
    "sun": Light("directional", (1, 2, 0.6), 1.2),
}


def make_stage(row: Row, solved: bool = False) -> Stage:
    """What the row should show. `solved` has the values that its fit should find."""
    parts = [
        box("Slab", (0, LOWEST / 2, 0), (3, -LOWEST / 2, 2.25), Look()),
        box("Mast", (2.9, 1.155, -2.15), (0.05, 1.145, 0.05), Look()),
        box("Block", place(0), (0.55, 0.5, 0.55), Look((0.8, 0.3, 0.1))),
        box("Crate", place(2), (0.55, 0.5, 0.55), Look((0.5, 0.1, 0.7))),
        *(part for name, part in contents(row).items() if name in row),
    ]
    lights = [light for name, light in LIGHTS.items() if name in row]
    one_material = bool({".ply", ".stl"} & row)
    if one_material:
        painted = "vertex colours" in row
        look = Look((1, 1, 1), kinds=("matte",)) if painted else Look()
        look = replace(look, color=(0.8, 0.5, 0.3)) if "--overrides" in row else look
        tints = [np.tile(p.look.color, (24, 1)) if p.colors is None else p.colors for p in parts]
        parts = [
            replace(part, look=look, colors=tint if painted else None)
            for part, tint in zip(parts, tints, strict=True)
        ]
    for i, part in enumerate(parts if solved else []):
        look = part.look
        if "--material" in row and (one_material or part.name == "Slab"):
            look = replace(look, color=(0.3, 0.5, 0.75))
        if "--texture" in row and part.name == "Picture":
            look = replace(look, color=(0.9, 0.3, 0.5))
        if "--emission" in row and part.name == "Lamp":
            look = replace(look, emission=BRIGHTER * look.emission)
        parts[i] = replace(part, look=look)
    if solved and {"--light", "point light"} <= row:
        lights[0] = replace(lights[0], intensity=BRIGHTER * lights[0].intensity)
    return Stage(parts, lights, row, ".glb" not in row)


def bake(stage: Stage, seconds: float) -> Stage:
    """The same as still meshes in world space, with no cameras and no choices."""
    parts = []
    for part in stage.parts:
        moved = part.positions + part.weights(part.positions) * part.shift * progress(seconds)
        still = replace(part, kind="", copies=((0, 0, 0),))
        parts += [replace(still, positions=moved + copy) for copy in part.copies]
    kept = frozenset({"no camera"} | {".obj"} & stage.row)
    return replace(stage, parts=parts, row=kept)


def texture_pixels(kind: str) -> Array:
    """RGBA, with no symmetry."""
    u, v = np.meshgrid(*[(np.arange(64) + 0.5) / 64] * 2)
    one = np.ones_like(u)
    if kind == "normal map":
        return np.dstack([0.5 + 0.3 * np.sign(u - 0.3), 0.5 * one, 0.9 * one, one])
    if kind == "alpha mask":
        return np.dstack([0.2 * one, 0.9 * one, 0.2 * one, (u > 0.6) | (v < 0.35)])
    return np.dstack([0.3 + 0.65 * u, 0.95 - 0.65 * v, 0.9 * one, one])


def sky_pixels() -> Array:
    """A blue sky with a warm, soft sun."""
    u, v = np.meshgrid((np.arange(32) + 0.5) / 32, (np.arange(16) + 0.5) / 16)
    sun = 14 * np.exp(-((u - 0.7) ** 2 + (v - 0.25) ** 2) / 0.004)
    return np.dstack([0.15 + sun, 0.25 + 0.8 * sun, 0.45 - 0.2 * v + 0.5 * sun])
