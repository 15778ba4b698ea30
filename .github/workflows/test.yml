name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: astral-sh/setup-uv@v6
      - run: scripts/test

  # PyODE has no wheels, so the tests that need it skip here.
  others:
    strategy:
      fail-fast: false
      matrix:
        system: [windows-2022, macos-14, ubuntu-24.04-arm]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: astral-sh/setup-uv@v6
        with:
          python-version: "3.11"
      - run: uv run --frozen evoyard doctor
      - run: uv run --frozen pytest -n 2 --dist loadfile -p no:pytest-qt -p no:xvfb --ignore tests/app
