"""Makes an installed wavetrace independent of the conda environment that it was built with.

`cmake --install` runs this. It copies the libraries, plugins and fonts that are needed into one
folder, with their licences, and prints the new files as a CMake list.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

# The machine's own: the unwinder that glibc loads too, the display's, and the site's MPI.
FROM_HOST = re.compile(r"lib(gcc_s|GL|GLX|GLdispatch|EGL|OpenGL|X11|mpi)\.so")
# These are opened by name, or must be one copy for the whole process. The rest get private names,
# so that an older libstdc++ or zlib which the program has loaded cannot stand in for them.
KEEPS_NAME = re.compile(r"lib(vulkan|VkLayer|usd_|OpenImageDenoise|SDL|xcb|X)")
# Compiled into our own binaries.
HEADER_PACKAGES = ("vulkan-memory-allocator", "libvulkan-headers")
SYSTEM_GPL = Path("/usr/share/common-licenses/GPL-3")


def private_name(name: str) -> str:
    return name if KEEPS_NAME.match(name) else name.replace(".so", "-wavetrace.so", 1)


class Bundle:
    def __init__(self, environment: Path, folder: Path) -> None:
        self.environment = environment
        self.folder = folder
        self.sources: set[Path] = set()  # every file that was taken, with links resolved
        self.libraries: dict[str, Path] = {}  # by their usual names
        self.needs: dict[Path, list[str]] = {}  # the bundled libraries that each binary links to
        patchelf = shutil.which("patchelf", path=environment / "bin") or shutil.which("patchelf")
        if not patchelf:
            sys.exit(f"Installing needs patchelf, which {environment} lacks")
        self.patchelf = patchelf

    def copy(self, source: Path, name: str | Path) -> Path:
        target = self.folder / name
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, target)
        self.sources.add(source.resolve())
        return target

    def add_library(self, name: str) -> None:
        if name not in self.libraries:
            self.libraries[name] = self.copy(self.environment / "lib" / name, private_name(name))
            self.add_needs(self.libraries[name])

    def add_needs(self, binary: Path) -> None:
        needed = subprocess.check_output([self.patchelf, "--print-needed", binary], text=True)
        self.needs[binary] = [
            name
            # CMake may have kept an earlier install's binary, which has the private names.
            for name in needed.replace("-wavetrace.so", ".so").split()
            if (self.environment / "lib" / name).exists()
            and not FROM_HOST.match(name)
            and not name.startswith("libwavetrace")
        ]
        for name in self.needs[binary]:
            self.add_library(name)

    def add_manifest(self, source: Path, name: Path) -> None:
        """Adds a Vulkan driver or layer. The loader takes a relative path from the manifest."""
        manifest = json.loads(source.read_text())
        entry = manifest.get("ICD") or manifest["layer"]
        library = Path(entry["library_path"]).name
        self.add_library(library)
        target = self.copy(source, name)
        entry["library_path"] = "./" + os.path.relpath(self.libraries[library], target.parent)
        target.write_text(json.dumps(manifest, indent=1))

    def add_links(self, links: Path, without: list[str]) -> None:
        """Adds what the build folder offers as links, and does not leave out."""
        for link in sorted(links.rglob("*")):
            name = link.relative_to(links)
            if name.parts[0] in without or link.is_dir():
                continue
            if link.suffix == ".json":
                self.add_manifest(link, name)
            elif link.suffix == ".so":
                self.add_library(link.name)
            else:
                self.copy(link, name)

    def add_plugins(self) -> None:
        """Adds what the libraries open from beside themselves, and so do not link to."""
        lib = self.environment / "lib"
        if any(name.startswith("libOpenImageDenoise") for name in self.libraries):
            for device in lib.glob("libOpenImageDenoise_device_cpu.so.*"):
                self.add_library(device.name)
        if "libusd_plug.so" in self.libraries:
            self.copy(lib / "usd/plugInfo.json", "usd/plugInfo.json")
            for file in lib.glob("usd/*/resources/**/*"):
                name = file.relative_to(lib)
                if file.is_file() and f"libusd_{name.parts[1]}.so" in self.libraries:
                    self.copy(file, name)

    def relink(self, binary: Path) -> None:
        """Points a binary at the bundle, and leaves it no path into the environment."""
        names = [name for name, file in self.libraries.items() if file == binary]
        renames = [
            word
            for name in self.needs[binary]
            if private_name(name) != name
            for word in ("--replace-needed", name, private_name(name))
        ]
        if names and shutil.which("strip"):
            subprocess.run(["strip", "--strip-debug", binary], check=True)
        # One kind of change a run: patchelf can lose the second of two.
        changes = [renames] if renames else []
        folders = [self.folder] if names else [self.folder.parent, self.folder]
        path = ":".join(f"$ORIGIN/{os.path.relpath(folder, binary.parent)}" for folder in folders)
        changes.append(["--set-rpath", path])
        if names and binary.name != names[0]:
            changes.append(["--set-soname", binary.name])
        for change in changes:
            subprocess.run([self.patchelf, *change, binary], check=True)
        # conda writes its prefix into binaries, where they would look for drivers and settings.
        prefix = os.fsencode(self.environment)
        contents = binary.read_bytes()
        if prefix in contents:
            binary.write_bytes(contents.replace(prefix, b"/".ljust(len(prefix), b"_")))

    def write_licences(self, folder: Path) -> None:
        environment = self.environment.resolve()
        taken = {os.path.relpath(source, environment) for source in self.sources}
        index = ["wavetrace comes with these conda-forge packages, each under its own licence.", ""]
        for record in sorted(environment.glob("conda-meta/*.json")):
            package = json.loads(record.read_text())
            name, licence = package["name"], package.get("license", "")
            if taken.isdisjoint(package["files"]) and name not in HEADER_PACKAGES:
                continue
            index.append(f"{name} {package['version']} ({package['build']}): {licence}")
            target = folder / name
            target.mkdir(parents=True)
            texts = Path(package.get("extracted_package_dir", record)) / "info/licenses"
            if texts.is_dir():
                shutil.copytree(texts, target, dirs_exist_ok=True)
            for file in package["files"]:
                if file.startswith("share/licenses/"):
                    shutil.copy(environment / file, target)
            if not any(target.iterdir()):
                print(f"warning: conda's cache has no licence text for {name}", file=sys.stderr)
            elif "GCC-exception" in licence and SYSTEM_GPL.exists():
                shutil.copy(SYSTEM_GPL, target)  # the package holds only the exception to it
        (folder / "README").write_text("\n".join(index) + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for option in ("environment", "links", "prefix", "folder", "licences"):
        parser.add_argument(f"--{option}", type=Path, required=True)
    parser.add_argument("--without", nargs="*", default=[])
    parser.add_argument("--binaries", type=Path, nargs="+", required=True)
    arguments = parser.parse_args()
    staging = os.environ.get("DESTDIR", "")

    def installed(path: Path) -> Path:
        return Path(staging + str((arguments.prefix / path).absolute()))

    folders = installed(arguments.folder), installed(arguments.licences)
    if folders[0].resolve() == arguments.links.resolve():
        sys.exit("The build folder cannot be the prefix")
    for folder in folders:
        shutil.rmtree(folder, ignore_errors=True)  # an earlier version's
    bundle = Bundle(arguments.environment, folders[0])
    for binary in arguments.binaries:
        bundle.add_needs(installed(binary))
    bundle.add_links(arguments.links, arguments.without)
    bundle.add_plugins()
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(bundle.relink, bundle.needs))
    bundle.write_licences(folders[1])
    files = (file for folder in folders for file in sorted(folder.rglob("*")) if file.is_file())
    print(";".join(str(file).removeprefix(staging) for file in files), end="")


if __name__ == "__main__":
    main()
