name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  everything:
    runs-on: ubuntu-24.04
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version-file: .python-version
      - uses: actions/setup-node@v5
        with:
          node-version: 26
      - name: Allow the user namespaces that bubblewrap needs
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/run

  # Ubuntu keeps its restriction here, so the build falls back on Landlock.
  install:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, macos-15, windows-2025]
        way:
          - { python: "3.14", installer: pip, source: wheel }
          - { python: "3.15", installer: uv, source: git }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.way.python }}
      - run: python -m pip install uv
      - run: python scripts/check_install.py --installer ${{ matrix.way.installer }} --source ${{ matrix.way.source }}

  # The tests that need no program from conda-forge, no browser and no torch.
  portable:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-15, windows-2025]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.15"
      - run: python -m pip install --constraint constraints.txt --editable ".[eval]" --group dev
      - run: python -m pytest tests/code tests/metrics tests/properties tests/inputs
      - if: runner.os == 'macOS'
        run: python -m pytest tests/sandbox tests/checks tests/second_build
