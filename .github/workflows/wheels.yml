# Builds the wheel for each system and the source package, and tests each wheel where it was built.
# The files are kept as the run's artifacts. Nothing is published.
name: wheels

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  wheel:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel, windows-2025]
    runs-on: ${{ matrix.runner }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          # One wheel serves this version and every later one.
          python-version: "3.10"
      - uses: PyO3/maturin-action@v1
        with:
          rust-toolchain: stable
          # On Linux the wheel is built in a container with glibc 2.28, so that older systems can run it.
          manylinux: "2_28"
          args: --release --out dist
      - name: Test the wheel
        run: |
          python -m pip install dist/*.whl pytest h5py xarray matplotlib dask distributed
          groundwave doctor
          python -m pytest
      - uses: actions/upload-artifact@v4
        with:
          name: wheel-${{ matrix.runner }}
          path: dist

  source:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - uses: PyO3/maturin-action@v1
        with:
          command: sdist
          args: --out dist
      - uses: actions/upload-artifact@v4
        with:
          name: source
          path: dist
