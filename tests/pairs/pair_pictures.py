"""Reads the program's pictures with no library but NumPy, and writes some."""

import struct
import zlib
from pathlib import Path

import numpy as np
from glb import Array

Layers = dict[str, Array]  # rows from the top, then channels; the colour is called ""


def read_exr(path: Path) -> Layers:
    """Scan lines in ZIP's chunks of 16."""
    data, at, attributes = path.read_bytes(), 8, {}
    while data[at]:
        name, kind, _ = data[at : at + 600].split(b"\0", 2)
        at += len(name) + len(kind) + 6
        end = at + int.from_bytes(data[at - 4 : at], "little")
        attributes[name], at = data[at:end], end
    width, height = np.frombuffer(attributes[b"dataWindow"], "<i4")[2:] + 1
    fields, rest = [], attributes[b"channels"]
    while rest[0]:
        name, rest = rest.split(b"\0", 1)
        fields.append((name.decode(), "<f2" if rest[0] == 1 else "<f4", (width,)))
        rest = rest[16:]
    line, chunks = np.dtype(fields), []
    for start in np.frombuffer(data, "<u8", -(-height // 16), at + 1).tolist():
        top, size = struct.unpack_from("<ii", data, start)
        chunk = data[start + 8 : start + 8 + size]
        if size < min(16, height - top) * line.itemsize:
            steps = np.frombuffer(zlib.decompress(chunk), "u1").astype(int) - 128
            chunk = (np.cumsum(steps) + 128).astype("u1").reshape(2, -1).T.tobytes()
        chunks.append(chunk)
    table, layers = np.frombuffer(b"".join(chunks), line), dict[str, list[Array]]()
    for channel, *_ in sorted(fields, key=lambda field: "RGBAXYZUV".index(field[0][-1])):
        layers.setdefault(channel[:-2], []).append(table[channel])
    return {name: np.dstack(channels) for name, channels in layers.items()}


def read_pfm(path: Path) -> Array:
    _, size, _, data = path.read_bytes().split(b"\n", 3)
    width, height = map(int, size.split())
    return np.frombuffer(data, "<f4").reshape(height, width, -1)[::-1]


def write_pfm(path: Path, pixels: Array) -> None:
    header = f"PF\n{pixels.shape[1]} {pixels.shape[0]}\n-1\n".encode()
    path.write_bytes(header + pixels[::-1].astype("<f4").tobytes())


def read_png(path: Path) -> Array:
    """Eight bits a channel, as codes from 0 to 1."""
    data, at, packed = path.read_bytes(), 8, b""
    width, height, _, kind = struct.unpack_from(">IIBB", data, 16)
    while at < len(data):
        size, name = struct.unpack_from(">I4s", data, at)
        packed += data[at + 8 : at + 8 + size] * (name == b"IDAT")
        at += size + 12
    step = 4 if kind == 6 else 3
    rows = [[0] * step * (width + 1)]
    for method, *line in np.frombuffer(zlib.decompress(packed), "u1").reshape(height, -1).tolist():
        above, row = rows[-1], [0] * step
        for i, value in enumerate(line):
            a, b, c = row[i], above[i + step], above[i]
            paeth = min((abs(b - c), 0, a), (abs(a - c), 1, b), (abs(a + b - 2 * c), 2, c))[2]
            row.append((value + (0, a, b, (a + b) // 2, paeth)[method]) & 255)
        rows.append(row)
    return np.array(rows)[1:, step:].reshape(height, width, step) / 255


def write_png(path: Path, codes: Array) -> None:
    rows = np.rint(255 * np.clip(codes, 0, 1)).astype("u1").reshape(len(codes), -1)
    header = struct.pack(">IIBBBBB", codes.shape[1], len(codes), 8, 2, 0, 0, 0)
    packed = zlib.compress(np.pad(rows, ((0, 0), (1, 0))).tobytes())
    data = b"\x89PNG\r\n\x1a\n"
    for body in (b"IHDR" + header, b"IDAT" + packed, b"IEND"):
        data += struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))
    path.write_bytes(data)


def tone_map(radiance: Array, curve: str) -> Array:
    """Khronos's PBR Neutral, or Stephen Hill's ACES."""
    color = np.maximum(radiance, 0)
    if curve == "aces":
        into = [[0.59719, 0.35458, 0.04823], [0.076, 0.90834, 0.01566], [0.0284, 0.13383, 0.83777]]
        back = [[1.60475, -0.53108, -0.07367], [-0.10208, 1.10813, -0.00605]]
        x = color @ np.transpose(into)
        x = (x * (x + 0.0245786) - 0.000090537) / (x * (0.983729 * x + 0.432951) + 0.238081)
        return np.asarray(x @ np.transpose([*back, [-0.00327, -0.07276, 1.07602]]))
    least = np.minimum(color.min(axis=-1, keepdims=True), 0.08)
    color = color - least * (1 - least / 0.16)
    peak = np.maximum(color.max(axis=-1, keepdims=True), 0.76)
    mapped = 1 - 0.24**2 / (peak - 0.52)
    return np.asarray(mapped * (1 + (color / peak - 1) / (1 + 0.15 * (peak - mapped))))
