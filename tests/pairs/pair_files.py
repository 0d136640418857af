"""Writes a stage as glTF, USD, OBJ, PLY or STL."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
from glb import Array, Glb, Json
from many_materials import Builder, material, png
from numpy.typing import ArrayLike
from pair_stage import (
    CAMERA_SHIFT,
    CAMERAS,
    DECOY,
    DURATION,
    Look,
    Part,
    Stage,
    frame_at,
    texture_pixels,
)

TEXTURED = ("texture", "alpha mask", "normal map")


def stated(part: Part, stage: Stage) -> Look:
    """As the file has it, before the overrides."""
    wrong = part.name == "Block" and "--overrides" in stage.row
    return replace(part.look, color=DECOY) if wrong else part.look


def misses_texture(part: Part, stage: Stage) -> bool:
    return part.name == "Mast" and "--allow-missing" in stage.row and "--strict" not in stage.row


def gltf_material(builder: Builder, part: Part, stage: Stage) -> Json:
    look = stated(part, stage)
    base: Json = {"baseColorFactor": [*look.color, look.opacity], "metallicFactor": look.metallic}
    glass = {"transmission": {"transmissionFactor": 1}}
    known: dict[str, Json] = {
        "matte": {"specular": {"specularFactor": 0}},
        "thin glass": glass,
        "solid glass": glass | {"volume": {"thicknessFactor": 1}},
        "dispersion": {"dispersion": {"dispersion": 2}},
        "layered": {
            "clearcoat": {"clearcoatFactor": 1, "clearcoatRoughnessFactor": 0.3},
            "sheen": {"sheenColorFactor": [0.2, 0.6, 0.9], "sheenRoughnessFactor": 0.5},
        },
    }
    extensions = {k: v for kind in look.kinds for k, v in known.get(kind, {}).items()}
    lamp = {"emissive_strength": {"emissiveStrength": look.emission}} if look.emission else {}
    made = material(base | {"roughnessFactor": look.roughness}, **extensions, **lamp)
    made |= {"name": part.name, "emissiveFactor": [min(look.emission, 1)] * 3}
    made["doubleSided"] = ".obj" in stage.row or (stage.double_sided and not look.emission)
    for kind in set(TEXTURED) & set(look.kinds):
        texture = builder.texture(texture_pixels(kind))
        if kind == "normal map":
            made["normalTexture"] = texture
        else:
            made["pbrMetallicRoughness"]["baseColorTexture"] = texture
    if misses_texture(part, stage):
        source = builder.add("images", {"uri": "missing.png"})
        made["emissiveTexture"] = {"index": builder.add("textures", {"source": source})}
    if look.opacity < 1 or "alpha mask" in look.kinds:
        made["alphaMode"] = "BLEND" if look.opacity < 1 else "MASK"
    return made


def raw_accessor(builder: Builder, values: Array, component: int, kind: str) -> int:
    form = {"componentType": component, "type": kind, "count": len(values)}
    return builder.add("accessors", form | {"bufferView": builder.view(values.tobytes())})


Channel = tuple[int, str, Array]  # a node, what of it moves, and its two keys


def add_gltf_part(builder: Builder, part: Part, stage: Stage) -> list[Channel]:
    streams = {"POSITION": part.positions, "NORMAL": part.normals}
    streams |= {"TEXCOORD_0": part.uvs, "COLOR_0": part.colors}
    attributes = {key: builder.accessor(v) for key, v in streams.items() if v is not None}
    own = gltf_material(builder, part, stage)
    primitive: Json = {"attributes": attributes, "indices": builder.accessor(part.faces.ravel())}
    primitive["material"] = builder.add("materials", own)
    if part.name == "Crate" and "--variant" in stage.row:
        mapping = {"material": primitive["material"], "variants": [0]}
        primitive["extensions"] = {"KHR_materials_variants": {"mappings": [mapping]}}
        primitive["material"] = builder.add("materials", material({"baseColorFactor": [*DECOY, 1]}))
    node: Json = {"name": part.name, "mesh": builder.add("meshes", {"primitives": [primitive]})}
    weights, path = part.weights(part.positions), np.array([0 * part.shift, part.shift])
    if part.kind == "skin":
        joints = [builder.add("nodes", {}) for _ in range(2)]
        node["skin"] = builder.add("skins", {"joints": joints})
        indices = np.tile(np.array([0, 1, 0, 0], "u1"), (len(weights), 1))
        attributes["JOINTS_0"] = raw_accessor(builder, indices, 5121, "VEC4")
        attributes["WEIGHTS_0"] = builder.accessor(weights / 2 * [-1, 1, 0, 0] + [1, 0, 0, 0])
        builder.add("nodes", node)
        return [(joints[1], "translation", 2 * path)]
    if part.kind == "deforming mesh":
        primitive["targets"] = [{"POSITION": builder.accessor(weights * part.shift)}]
        return [(builder.add("nodes", node), "weights", np.array([[0], [1]]))]
    nodes = [builder.add("nodes", node | {"translation": copy}) for copy in part.copies]
    return [(nodes[0], "translation", path)] if part.kind == "moving object" else []


def add_animation(builder: Builder, name: str, channels: list[Channel]) -> None:
    times = raw_accessor(builder, np.array([0, DURATION], "<f4"), 5126, "SCALAR")
    made: Json = {"name": name, "samplers": [], "channels": []}
    for i, (node, path, keys) in enumerate(channels):
        kind = "SCALAR" if path == "weights" else "VEC3"
        output = raw_accessor(builder, keys.astype("<f4"), 5126, kind)
        made["samplers"].append({"input": times, "output": output})
        made["channels"].append({"sampler": i, "target": {"node": node, "path": path}})
    builder.add("animations", made)


def write_gltf(stage: Stage, path: Path) -> None:
    builder = Builder()
    channels = [channel for part in stage.parts for channel in add_gltf_part(builder, part, stage)]
    lights = []
    for i, light in enumerate(stage.lights):
        cone = {"spot": {"outerConeAngle": 0.6}} if light.kind == "spot" else {}
        lights.append({"type": light.kind, "name": light.kind, "intensity": light.intensity} | cone)
        matrix = frame_at(light.eye, (0, 0, 0)).T.ravel().tolist()
        shines = {"KHR_lights_punctual": {"light": i}}
        builder.add("nodes", {"matrix": matrix, "extensions": shines})
    for name, (eye, target, fov) in {} if "no camera" in stage.row else CAMERAS.items():
        lens = {"yfov": np.radians(fov), "znear": 0.01}
        camera = builder.add("cameras", {"name": name, "type": "perspective", "perspective": lens})
        matrix = frame_at(eye, target).T.ravel().tolist()
        child = builder.add("nodes", {"camera": camera, "matrix": matrix})
        rig = builder.add("nodes", {"children": [child]})
        if "moving camera" in stage.row:
            channels.append((rig, "translation", np.array([0 * CAMERA_SHIFT, CAMERA_SHIFT])))
    if "--animation" in stage.row:
        add_animation(builder, "Decoy", [(node, kind, 0 * keys) for node, kind, keys in channels])
    if channels:
        add_animation(builder, "Play", channels)
    builder.document["extensions"] = {"KHR_materials_variants": {"variants": [{"name": "Right"}]}}
    if lights:
        builder.document["extensions"]["KHR_lights_punctual"] = {"lights": lights}
    builder.write(path)

    written = Glb(path)
    nodes = written.json["nodes"]
    children = {child for node in nodes for child in node.get("children", [])}
    roots = [i for i in range(len(nodes)) if i not in children]
    written.json["scenes"] = [{"nodes": [0]}] * ("--scene" in stage.row) + [{"nodes": roots}]
    written.write(path)


def usd(values: ArrayLike) -> str:
    """A number, or nested lists as tuples."""
    return json.dumps(np.round(np.asarray(values), 7).tolist()).replace("[", "(").replace("]", ")")


def usd_array(values: Array) -> str:
    return f"[{usd(values)[1:-1]}]"


def keys(first: str, last: str) -> str:
    return f".timeSamples = {{0: {first}, {24 * DURATION}: {last}}}\n"


def usd_material(name: str, look: Look) -> str:
    at = f"/Looks/{name}"
    values = {"roughness": look.roughness, "metallic": look.metallic, "opacity": look.opacity}
    values |= {"opacity": 0} if "solid glass" in look.kinds else {}
    values |= {"ior": 1} if "matte" in look.kinds else {}
    text = "".join(f"float inputs:{key} = {value}\n" for key, value in values.items())
    text += f"color3f inputs:emissiveColor = {usd([look.emission] * 3)}\n"
    text += f"color3f inputs:diffuseColor = {usd(look.color)}\n"
    nodes = ""
    for kind in set(TEXTURED) & set(look.kinds):
        text += f"color3f inputs:diffuseColor.connect = <{at}/Map.outputs:rgb>\n"
        if kind == "alpha mask":
            text += f"float inputs:opacity.connect = <{at}/Map.outputs:a>\n"
            text += "float inputs:opacityThreshold = 0.5\n"
        nodes = f"""def Shader "Map" {{ uniform token info:id = "UsdUVTexture"
            asset inputs:file = @{kind}.png@\n float3 outputs:rgb\n float outputs:a
            token inputs:wrapS = "repeat"\n token inputs:wrapT = "repeat"\n}}"""
    return f"""def Material "{name}" {{ token outputs:surface.connect = <{at}/S.outputs:surface>
        def Shader "S" {{ uniform token info:id = "UsdPreviewSurface"\n token outputs:surface
        {text}}}\n{nodes}\n}}\n"""


def usd_pose(matrix: Array, shift: Array | None = None) -> str:
    order = '"xformOp:translate", ' * (shift is not None) + '"xformOp:transform"'
    moves = "" if shift is None else "double3 xformOp:translate" + keys("(0, 0, 0)", usd(shift))
    placed = f"matrix4d xformOp:transform = {usd(matrix.T)}\n"
    return f"{moves}{placed}token[] xformOpOrder = [{order}]\n"


def usd_skin(part: Part, mesh: str) -> str:
    rest, weights = usd_array(np.array([np.eye(4)] * 2)), part.weights(part.positions) / 2
    shifts = [usd_array(np.array([0 * part.shift, t * part.shift])) for t in (0, 2)]
    shares = usd_array((weights * [-1, 1] + [1, 0]).ravel())
    varying = '(interpolation = "vertex"\n elementSize = 2)'
    return f"""def SkelRoot "Rig" {{ def Skeleton "S" (apiSchemas = ["SkelBindingAPI"]) {{
        token[] joints = ["a", "b"]\n rel skel:animationSource = </Rig/Play>
        matrix4d[] bindTransforms = {rest}\n matrix4d[] restTransforms = {rest}\n}}
        def SkelAnimation "Play" {{ token[] joints = ["a", "b"]
        half3[] scales = [(1, 1, 1), (1, 1, 1)]\n quatf[] rotations = [(1, 0, 0, 0), (1, 0, 0, 0)]
        float3[] translations{keys(*shifts)}}}
        def Mesh "Skin" (apiSchemas = ["SkelBindingAPI", "MaterialBindingAPI"]) {{ {mesh}
        rel skel:skeleton = </Rig/S>
        int[] primvars:skel:jointIndices = {[0, 1] * len(weights)} {varying}
        float[] primvars:skel:jointWeights = {shares} {varying}
        }}\n}}\n"""


def usd_part(part: Part, stage: Stage) -> str:
    centre, placed = (part.positions.min(axis=0) + part.positions.max(axis=0)) / 2, np.eye(4)
    placed[:3, 3], width = centre, np.ptp(part.positions[:, 0])
    if part.kind == "area light":
        placed[:3, :3] = [[1, 0, 0], [0, 0, 1], [0, -1, 0]]
        sides = f"float inputs:width = {width}\nfloat inputs:height = {width}\n"
        light = f"{sides}float inputs:intensity = {part.look.emission}\n{usd_pose(placed)}"
        return f'def RectLight "{part.name}" {{\n{light}}}\n'
    bound = f'"{part.name}" (apiSchemas = ["MaterialBindingAPI"]'
    text = f"rel material:binding = </Looks/{part.name}>\n"
    if part.kind == "sphere":
        return f"def Sphere {bound}) {{\n{text}double radius = {width / 2}\n{usd_pose(placed)}}}\n"
    if part.name == "Crate" and "--variant" in stage.row:
        bound += '\n variants = { string look = "wrong" }\n prepend variantSets = "look"\n'
        wrong = text.replace(part.name, "Decoy")
        text = f'variantSet "look" = {{\n"wrong" {{\n{wrong}}}\n"Right" {{\n{text}}}\n}}\n'
    faces = np.array([[0, 1, 2, 3]]) if part.kind == "cage" else part.faces
    text += f"int[] faceVertexCounts = {[faces.shape[1]] * len(faces)}\n"
    text += f"int[] faceVertexIndices = {faces.ravel().tolist()}\n"
    text += "" if part.kind == "cage" else 'uniform token subdivisionScheme = "none"\n'
    moved = usd_array(part.positions + part.weights(part.positions) * part.shift)
    still = usd_array(part.positions)
    points = keys(still, moved) if part.kind == "deforming mesh" else f" = {still}\n"
    text += f"point3f[] points{points}"
    if part.normals is not None:
        text += f'normal3f[] normals = {usd_array(part.normals)} (interpolation = "vertex")\n'
    if part.uvs is not None:
        flipped = usd_array(part.uvs * [1, -1] + [0, 1])
        text += f'texCoord2f[] primvars:st = {flipped} (interpolation = "vertex")\n'
    if part.kind == "skin":
        return usd_skin(part, text)
    text += usd_pose(np.eye(4), part.shift) if part.kind == "moving object" else ""
    mesh = f"def Mesh {bound}) {{\n{text}}}\n"
    if part.kind != "instances":
        return mesh
    return f"""def PointInstancer "Many" {{ rel prototypes = [</Many/{part.name}>]
        int[] protoIndices = {[0] * len(part.copies)}
        point3f[] positions = {usd_array(np.array(part.copies))}\n{mesh}}}\n"""


def write_usd(stage: Stage, path: Path) -> None:
    missing = any(misses_texture(part, stage) for part in stage.parts)
    text = '#usda 1.0\n(\nupAxis = "Y"\nmetersPerUnit = 1\ntimeCodesPerSecond = 24\n'
    text += "startTimeCode = 0\n" + "subLayers = [@missing.usda@]\n" * missing + ")\n"
    looks = {part.name: stated(part, stage) for part in stage.parts} | {"Decoy": Look(DECOY)}
    text += f'def Scope "Looks" {{\n{"".join(usd_material(*item) for item in looks.items())}}}\n'
    text += "".join(usd_part(part, stage) for part in stage.parts)
    for light in stage.lights:
        point = light.kind == "point"
        text += f"""def {"Sphere" if point else "Distant"}Light "{light.kind}" {{
            float inputs:{"radius" if point else "angle"} = 0\n bool inputs:normalize = 1
            float inputs:intensity = {light.intensity * (4 if point else 1)}
            {usd_pose(frame_at(light.eye, (0, 0, 0)))}}}\n"""
    shift = CAMERA_SHIFT if "moving camera" in stage.row else None
    for name, (eye, target, fov) in {} if "no camera" in stage.row else CAMERAS.items():
        text += f"""def Camera "{name}" {{ float verticalAperture = 20
            float focalLength = {10 / np.tan(np.radians(fov) / 2)}
            float2 clippingRange = (0.01, 1000)\n{usd_pose(frame_at(eye, target), shift)}}}\n"""
    path.write_text(text)


def lines(prefix: str, values: Array) -> str:
    return "".join(f"{prefix}{' '.join(map(str, line))}\n" for line in values.tolist())


def write_obj(stage: Stage, path: Path) -> None:
    text, library, counts = "mtllib scene.mtl\n", "", np.ones(3, int)
    for part in stage.parts:
        look, matte = stated(part, stage), "matte" in part.look.kinds
        library += f"newmtl {part.name}\n{lines('Kd ', np.array([look.color]))}d {look.opacity}\n"
        library += f"Ke {look.emission} {look.emission} {look.emission}\n"
        library += "" if matte else f"Ks 0.5 0.5 0.5\nNs {1000 * (1 - look.roughness) ** 2}\n"
        library += f"Pm {look.metallic}\n" if look.metallic else ""
        library += "illum 7\nNi 1.5\nTf 1 1 1\n" if "solid glass" in look.kinds else ""
        library += "map_Ke missing.png\n" if misses_texture(part, stage) else ""
        for kind in set(TEXTURED) & set(look.kinds):
            library += f"map_Kd {kind}.png\n" + f"map_d {kind}.png\n" * (kind == "alpha mask")
        uvs = None if part.uvs is None else part.uvs * [1, -1] + [0, 1]
        streams = {"v ": part.positions, "vt ": uvs, "vn ": part.normals}
        given = np.array([values is not None for values in streams.values()])
        text += f"o {part.name}\nusemtl {part.name}\n"
        text += "".join(lines(key, v) for key, v in streams.items() if v is not None)
        corner = "/".join("{}" if has else "" for has in given).rstrip("/")
        for face in part.faces:
            text += f"f {' '.join(corner.format(*(counts[given] + i)) for i in face)}\n"
        counts += given * len(part.positions)
    path.write_text(text)
    path.with_name("scene.mtl").write_text(library)


def srgb(linear: Array) -> Array:
    linear = np.clip(linear, 0, 1)
    return np.where(linear <= 0.0031308, 12.92 * linear, 1.055 * linear ** (1 / 2.4) - 0.055)


def write_soup(stage: Stage, path: Path) -> None:
    """PLY or STL, each of which is one mesh."""
    corners = np.concatenate([part.positions[part.faces.ravel()] for part in stage.parts])
    if path.suffix == ".stl":
        facets = np.zeros(len(corners) // 3, [("normal", "<f4", 3), ("at", "<f4", 9), ("", "<u2")])
        facets["at"] = corners.reshape(-1, 9)
        path.write_bytes(bytes(80) + len(facets).to_bytes(4, "little") + facets.tobytes())
        return
    tints = [srgb(p.colors[p.faces.ravel()]) for p in stage.parts if p.colors is not None]
    names = ["x", "y", "z"] + ["red", "green", "blue"] * bool(tints)
    text = f"ply\nformat ascii 1.0\nelement vertex {len(corners)}\n"
    text += "".join(f"property float {name}\n" for name in names)
    text += f"element face {len(corners) // 3}\n"
    text += "property list uchar int vertex_indices\nend_header\n"
    text += lines("", np.hstack([corners, np.concatenate(tints)]) if tints else corners)
    path.write_text(text + lines("3 ", np.arange(len(corners)).reshape(-1, 3)))


def write_stage(stage: Stage, path: Path) -> None:
    writers = {".glb": write_gltf, ".usda": write_usd, ".obj": write_obj}
    for kind in set(TEXTURED) & stage.row:
        path.with_name(f"{kind}.png").write_bytes(png(texture_pixels(kind)))
    writers.get(path.suffix, write_soup)(stage, path)
