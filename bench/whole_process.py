"""whole_process.py SCENE NAME=VALUE...: loads, renders to arrays and writes them, for extremes.py.

The names are those of `wavetrace render`'s options.
"""

import sys
from pathlib import Path

import wavetrace as wt

options = dict(word.split("=") for word in sys.argv[2:])
output = Path(options.pop("output"))
scene = wt.load(sys.argv[1], env=options.pop("env"))
with wt.Renderer(devices=options.pop("devices", None)) as renderer:
    picture = renderer.render(scene, None, next_frame=False, progress=None, **options)
    wt.save_image(output, renderer.display() if output.suffix in (".png", ".jpg") else picture)
    for aov in options["aov"].split(",") if "aov" in options else []:
        if aov == "cryptomatte":
            renderer.mattes("instance")
            renderer.mattes("material")
        else:
            wt.save_image(output.with_suffix(f".{aov}.exr"), renderer.read(aov))
