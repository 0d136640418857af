# Sets up the dependencies and drives CMake.
#
#   make          build/bin/wavetrace, the library and the Python package
#   make demo     the program without the viewer, USD, denoising and MPI; renders the bundled scene
#   make package  build/wavetrace-VERSION-linux-x86_64.tar.xz, which runs from any folder
#   make install  the same files, under PREFIX (/usr/local)
#   make test     builds and runs the tests
#   make test-asan, make test-tsan  the tests under sanitizers; TESTS=REGEX chooses among them
#   make test-install  uses the archive, FetchContent and the wheel from outside the checkout
#   make lint     checks format and style; FILES='a.c b.py' checks only those
#   make format   formats the same files in place
#
# Dependencies go into build/env. ENV_DIR=DIR uses an environment that exists already, and
# ENV_DIR= uses the system's packages. LINT_DIR does the same for the linters.

CONDA := $(shell sh cmake/environment.sh)
ENV_DIR ?= $(if $(CONDA),build/env)
LINT_DIR ?= $(if $(CONDA),build/linters)
JOBS ?= $(shell nproc)
CMAKE_FLAGS ?=
PREFIX ?= /usr/local

absolute = $(if $(1),$(shell realpath -m '$(1)'))
ENV_PATH := $(call absolute,$(ENV_DIR))
LINT_BIN := $(if $(LINT_DIR),$(LINT_DIR)/bin/)
ENV_READY := $(if $(filter build/env,$(ENV_DIR)),build/env/.ready)
LINT_READY := $(if $(filter build/linters,$(LINT_DIR)),build/linters/.ready)
export PATH := $(if $(ENV_PATH),$(ENV_PATH)/bin:)$(PATH)

FILES ?= $(shell find $(wildcard apps bench cmake examples include python shaders src tests tools) -type f)
C_FILES = $(filter %.c %.cpp,$(FILES))
FORMATTED = $(C_FILES) $(filter %.h %.hpp %.glsl %.comp %.rgen %.rmiss %.rchit %.rahit %.rint,$(FILES))
PYTHON_FILES = $(filter %.py,$(FILES))

.PHONY: all demo package install test test-asan test-tsan test-install everything linters lint \
    format configure clean
.NOTPARALLEL:

all: configure
	@cmake --build build -j $(JOBS) --target 'wavetrace_cli' 'viewer_module' 'usd_module' \
	    'oidn_module' 'mpi_module' 'python_package' 'demo_scene'

demo: configure
	@cmake --build build -j $(JOBS) --target 'wavetrace_cli' 'demo_scene'
	build/bin/wavetrace render build/examples/demo.gltf -o build/demo.png --size 640x360 --spp 128

package: configure
	@cmake --build build -j $(JOBS) --target 'archive'

install: all
	@cmake --install build --prefix '$(PREFIX)'

everything: configure
	@cmake --build build -j '$(JOBS)'

test: everything
	@ctest --test-dir build -j '$(JOBS)' --output-on-failure --no-tests=error

test-asan test-tsan: test-%: $(ENV_READY)
	@cmake -S . -B build/$* -G Ninja -DWT_SANITIZE=$* --log-level=WARNING \
	    -DCMAKE_PREFIX_PATH='$(ENV_PATH)' -DWT_CREATE_ENVIRONMENT=OFF $(CMAKE_FLAGS)
	@cmake --build build/$* -j '$(JOBS)'
	@tests/sanitize/run build/$* ctest --test-dir build/$* -j '$(JOBS)' -R '$(or $(TESTS),.)' \
	    --output-on-failure --no-tests=error

test-install: all
	@tests/install/run.sh build

linters: $(LINT_READY)

# clang-tidy reads generated headers, so it follows the build.
lint: $(LINT_READY) $(if $(filter file,$(origin FILES)),everything,configure)
	$(if $(strip $(FORMATTED)),@$(LINT_BIN)clang-format --dry-run --Werror $(FORMATTED))
	$(if $(PYTHON_FILES),@$(LINT_BIN)ruff format --check --quiet $(PYTHON_FILES))
	$(if $(PYTHON_FILES),@$(LINT_BIN)ruff check --quiet $(PYTHON_FILES))
	$(if $(PYTHON_FILES),@$(LINT_BIN)mypy $(PYTHON_FILES))
	@$(LINT_BIN)python3 tools/check_folders.py
	@echo $(C_FILES) | xargs -r -n 1 -P $(JOBS) $(LINT_BIN)clang-tidy -p build --quiet \
	    --extra-arg=-Wno-unknown-warning-option --extra-arg=-fno-caret-diagnostics
	@echo 'lint: clean'

format: $(LINT_READY)
	$(if $(strip $(FORMATTED)),@$(LINT_BIN)clang-format -i $(FORMATTED))
	$(if $(PYTHON_FILES),@$(LINT_BIN)ruff format --quiet $(PYTHON_FILES))

configure: $(ENV_READY)
	@for tool in cmake ninja glslangValidator spirv-opt; do \
	    command -v $$tool >/dev/null || missing="$$missing $$tool"; done; \
	if [ -n "$$missing" ]; then echo "Missing:$$missing. Install micromamba, mamba or conda and" \
	    "run make again, or install what environment.yml lists from system packages." >&2; exit 1; fi
	@if [ ! -f build/build.ninja ] || [ -n '$(CMAKE_FLAGS)' ]; then \
	    cmake -S . -B build -G Ninja -DCMAKE_BUILD_TYPE=Release \
	        -DCMAKE_PREFIX_PATH='$(ENV_PATH)' -DWT_CREATE_ENVIRONMENT=OFF $(CMAKE_FLAGS); fi

build/env/.ready: environment.yml
build/linters/.ready: .ci/linters.yml
build/env/.ready build/linters/.ready:
	@sh cmake/environment.sh $< $(@D)

clean:
	rm -rf build
