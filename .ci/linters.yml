# What `make lint` runs. Apart from environment.yml, so that users never wait for it.
name: wavetrace-linters
channels: [conda-forge]
dependencies:
  - clang=14 # its headers, for clang-tidy
  - clang-format=14
  - clang-tools=14
  - ruff
  - mypy
  - numpy
