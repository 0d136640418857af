# pip builds a wheel from a git URL, and the wheel renders in a new virtual environment.
source "$CHECKS/common.sh"
"$ENVIRONMENT/bin/python3" -m venv venv
venv/bin/pip wheel --no-deps "git+file://$REPOSITORY" \
    $(printf -- '--config-settings=cmake.define.%s ' "${REUSE[@]#-D}") \
    --config-settings=cmake.define.CMAKE_PREFIX_PATH="$ENVIRONMENT"
venv/bin/pip install --no-compile wavetrace-*-py3-none-manylinux_2_*.whl
package=$(echo "$PWD"/venv/lib/python3*/site-packages/wavetrace)
is_relocatable "$package"
test -s "$package/licenses/README"

write_stage ball.usda
bare venv/bin/python - "$package" <<'PYTHON'
import pathlib, sys
import wavetrace as wt

renderer = wt.Renderer(size=(32, 32), spp=2, device="cpu")
picture = renderer.render(wt.load("ball.usda", env=(1, 1, 1)), denoiser="oidn")
assert picture.shape == (32, 32, 3) and abs(picture[0, 0] - 1).max() < 0.1, picture[0, 0]
assert 0.05 < picture[16, 16].mean() < 0.9, picture[16, 16]

mapped = pathlib.Path("/proc/self/maps").read_text().splitlines()
for name in "libvulkan_lvp", "libLLVM", "libusd_tf", "libOpenImageDenoise", "libpng":
    lines = [line for line in mapped if name in line]
    assert lines and all(sys.argv[1] in line for line in lines), name
PYTHON
