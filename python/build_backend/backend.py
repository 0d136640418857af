"""The build backend: scikit-build-core's, with a platform tag that says where the wheel runs.

A wheel that holds its dependencies needs only the libraries that every manylinux system has, so
its tag follows from the newest glibc that it asks for. One that was built on the system's packages
keeps the plain `linux` tag.
"""

import re
import subprocess
import sys
import zipfile
from pathlib import Path
from typing import Any

from scikit_build_core import build

build_sdist = build.build_sdist
get_requires_for_build_sdist = build.get_requires_for_build_sdist
get_requires_for_build_wheel = build.get_requires_for_build_wheel
prepare_metadata_for_build_wheel = build.prepare_metadata_for_build_wheel

PACKED_RELOCATIONS = 36  # the glibc that brought them


def glibc_minor(binary: bytes) -> int:
    minors = [int(minor) for minor in re.findall(rb"GLIBC_2\.(\d+)[.\0]", binary)]
    return max([PACKED_RELOCATIONS if b"GLIBC_ABI_DT_RELR\0" in binary else 0, *minors])


def build_wheel(
    wheel_directory: str,
    config_settings: dict[str, Any] | None = None,
    metadata_directory: str | None = None,
) -> str:
    name: str = build.build_wheel(wheel_directory, config_settings, metadata_directory)
    path = Path(wheel_directory) / name
    with zipfile.ZipFile(path) as wheel:
        if "wavetrace/licenses/README" not in wheel.namelist():
            return name
        minor = max(glibc_minor(wheel.read(file)) for file in wheel.namelist() if ".so" in file)
    tag = path.stem.rpartition("-")[2].replace("linux", f"manylinux_2_{minor}", 1)
    retag = [sys.executable, "-m", "wheel", "tags", "--remove", "--platform-tag", tag, str(path)]
    return subprocess.check_output(retag, text=True).strip()
