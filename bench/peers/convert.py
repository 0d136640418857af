"""Turns a .glb scene into a Mitsuba scene. The caller chooses Mitsuba's variant first."""

import importlib
import math
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
from glb import Array, Glb, Json, Triangles, extension
from pictures import ROULETTE_START
from surface import Color, Surface, read_surface

# Mitsuba's classes exist only once a variant is chosen, so there are no types to check against.
mi: Any = importlib.import_module("mitsuba")

# Meshes by their surface and by whether they are flat.
Groups = dict[tuple[Surface, bool], list[Triangles]]

NEAREST = 9728
WRAP_MODES = {10497: "repeat", 33071: "clamp", 33648: "mirror"}
FLAT_COSINE = 0.999999


def rgb(color: Color) -> Json:
    return {"type": "rgb", "value": list(color)}


def face_vectors(mesh: Triangles) -> Array:
    """Each face's normal, twice its area long."""
    a, b, c = mesh.positions[mesh.faces].transpose(1, 0, 2)
    return np.cross(b - a, c - a)


def is_flat(mesh: Triangles) -> bool:
    """Whether the vertex normals only repeat the faces', so that Mitsuba need not load them."""
    if mesh.normals is None:
        return True
    faces = face_vectors(mesh)[:, None, :]
    along = (mesh.normals[mesh.faces] * faces).sum(axis=2)
    return bool((along >= FLAT_COSINE * np.linalg.norm(faces, axis=2)).all())


def write_ply(path: Path, meshes: list[Triangles], smooth: bool, textured: bool) -> None:
    names = ["x", "y", "z"] + ["nx", "ny", "nz"] * smooth + ["u", "v"] * textured
    vertex_blocks, face_blocks, count = [], [], 0
    for mesh in meshes:
        columns = [mesh.positions]
        if smooth and mesh.normals is not None:
            columns.append(mesh.normals)
        if textured:
            columns.append(np.zeros((len(mesh.positions), 2)) if mesh.uvs is None else mesh.uvs)
        vertex_blocks.append(np.hstack(columns))
        face_blocks.append(mesh.faces + count)
        count += len(mesh.positions)
    faces = np.empty(sum(map(len, face_blocks)), [("count", "u1"), ("indices", "<i4", 3)])
    faces["count"], faces["indices"] = 3, np.vstack(face_blocks)
    header = ["ply", "format binary_little_endian 1.0", f"element vertex {count}"]
    header += [f"property float {name}" for name in names]
    header += [f"element face {len(faces)}", "property list uchar int vertex_indices"]
    vertices = np.vstack(vertex_blocks).astype("<f4")
    text = "\n".join([*header, "end_header\n"])
    path.write_bytes(text.encode() + vertices.tobytes() + faces.tobytes())


def bitmap(glb: Glb, index: int, factor: Color) -> Json:
    texture = glb.json["textures"][index]
    sampler = glb.json["samplers"][texture["sampler"]] if "sampler" in texture else {}
    stream = mi.MemoryStream()
    stream.write(glb.view(glb.json["images"][texture["source"]]["bufferView"]))
    stream.seek(0)
    image = mi.Bitmap(stream)
    if factor != (1, 1, 1):
        linear = image.convert(mi.Bitmap.PixelFormat.RGB, mi.Struct.Type.Float32, False)
        image = mi.Bitmap((np.array(linear) * factor).astype(np.float32))
    return {
        "type": "bitmap",
        "bitmap": image,
        "filter_type": "nearest" if sampler.get("magFilter") == NEAREST else "bilinear",
        "wrap_mode": WRAP_MODES[sampler.get("wrapS", 10497)],
    }


def base_color(glb: Glb, surface: Surface) -> Json:
    if surface.texture is None:
        return rgb(surface.color)
    return bitmap(glb, surface.texture, surface.color)


def microfacets(plugin: str, surface: Surface) -> Json:
    if surface.roughness == 0:
        return {"type": plugin}
    return {"type": "rough" + plugin, "distribution": "ggx", "alpha": surface.roughness**2}


def conductor(glb: Glb, surface: Surface) -> Json:
    """A metal of index 1 + ik, which reflects k^2 / (4 + k^2) head-on."""
    k = tuple(2 * math.sqrt(c / max(1 - c, 1e-6)) for c in surface.color)
    bsdf = microfacets("conductor", surface) | {"eta": rgb((1, 1, 1)), "k": rgb(k)}
    if surface.texture is not None:
        bsdf["specular_reflectance"] = bitmap(glb, surface.texture, (1, 1, 1))
    return bsdf


def make_bsdf(glb: Glb, surface: Surface, schlick_metals: bool) -> Json:
    indices = {"int_ior": surface.ior, "ext_ior": 1.0}
    bsdf: Json
    if surface.kind == "diffuse":
        bsdf = {"type": "diffuse", "reflectance": base_color(glb, surface)}
    elif surface.kind == "plastic":
        bsdf = microfacets("plastic", surface) | indices
        bsdf["diffuse_reflectance"] = base_color(glb, surface)
    elif surface.kind == "metal" and schlick_metals:
        bsdf = {"type": "principled", "metallic": 1.0, "roughness": float(surface.roughness)}
        bsdf["base_color"] = base_color(glb, surface)
    elif surface.kind == "metal":
        bsdf = conductor(glb, surface)
    else:
        solid = surface.kind == "glass"
        bsdf = microfacets("dielectric" if solid else "thindielectric", surface) | indices
        bsdf["specular_transmittance"] = base_color(glb, surface)
    # All but camera rays hit both sides of every glTF material.
    if surface.kind not in ("glass", "thin glass"):
        bsdf = {"type": "twosided", "bsdf": bsdf}
    if surface.opacity < 1:
        bsdf = {"type": "mask", "opacity": surface.opacity, "bsdf": bsdf}
    return bsdf


def suns(glb: Glb) -> Json:
    emitters: Json = {}
    for node, world in glb.nodes():
        if reference := extension(node, "KHR_lights_punctual"):
            light = extension(glb.json, "KHR_lights_punctual")["lights"][reference["light"]]
            if light["type"] != "directional":
                raise ValueError(f"{glb.path}: cannot convert a {light['type']} light")
            lux = tuple(light.get("intensity", 1) * c for c in light.get("color", [1, 1, 1]))
            emitters[f"sun{len(emitters)}"] = {
                "type": "directional",
                "direction": (-world[:3, 2]).tolist(),
                "irradiance": rgb(lux),
            }
    return emitters


def sampling_weights(groups: Groups) -> dict[tuple[Surface, bool], float]:
    """Each emissive mesh's power, over the mean. Near-equal ones keep the faster uniform choice."""
    powers = {
        key: sum(key[0].emission)
        * sum(np.linalg.norm(face_vectors(mesh), axis=1).sum() for mesh in meshes)
        for key, meshes in groups.items()
        if any(key[0].emission)
    }
    total = sum(powers.values())
    return {key: max(round(float(p * len(powers) / total), 1), 0.1) for key, p in powers.items()}


def load_scene(glb: Glb, schlick_metals: bool = False) -> Any:
    """One mesh for each distinct surface, or two if some of it is flat.

    `schlick_metals` gives metals glTF's Fresnel term, through a slower plugin.
    """
    groups: Groups = defaultdict(list)
    for mesh in glb.triangles():
        groups[read_surface(mesh.material), is_flat(mesh)].append(mesh)
    weights = sampling_weights(groups)
    scene: Json = {"type": "scene"} | suns(glb)
    bsdfs: dict[Surface, Any] = {}
    with tempfile.TemporaryDirectory() as folder:
        for index, ((surface, flat), meshes) in enumerate(groups.items()):
            if surface not in bsdfs:
                bsdfs[surface] = mi.load_dict(make_bsdf(glb, surface, schlick_metals))
            path = Path(folder, f"{index}.ply")
            write_ply(path, meshes, not flat, surface.texture is not None)
            shape: Json = {"type": "ply", "filename": str(path), "face_normals": flat}
            shape["bsdf"] = bsdfs[surface]
            if any(surface.emission):
                shape["emitter"] = {
                    "type": "area",
                    "radiance": rgb(surface.emission),
                    "sampling_weight": weights[surface, flat],
                }
            scene[f"mesh{index}"] = shape
        return mi.load_dict(scene)


def load_sensor(glb: Glb, size: tuple[int, int], sampler: str, spp: int) -> Any:
    camera, world = glb.camera()
    origin = world[:3, 3]
    return mi.load_dict(
        {
            "type": "perspective",
            "fov": math.degrees(camera["yfov"]),
            "fov_axis": "y",
            "near_clip": camera["znear"],
            "to_world": mi.ScalarTransform4f().look_at(
                origin.tolist(), (origin - world[:3, 2]).tolist(), world[:3, 1].tolist()
            ),
            "sampler": {"type": sampler, "sample_count": spp},
            "film": {
                "type": "hdrfilm",
                "width": size[0],
                "height": size[1],
                "rfilter": {"type": "box"},
            },
        }
    )


def load_integrator(bounces: int, plugin: str = "path") -> Any:
    """Mitsuba's depth counts path segments, one more than the scattering events."""
    return mi.load_dict({"type": plugin, "max_depth": bounces + 1, "rr_depth": ROULETTE_START})
