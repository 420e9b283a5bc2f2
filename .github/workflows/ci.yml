name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-24.04, tasks: lint check test test:slow test:soak }
          - { os: macos-15, tasks: test }
          - { os: windows-2025, tasks: test:portable }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: denoland/setup-deno@22d081ff2d3a40755e97629de92e3bcbfa7cf2ed # v2.0.5
        with:
          deno-version: 2.9.6
      - name: Get the write barrier
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update -qq && sudo apt-get install -y bubblewrap
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - shell: bash
        env:
          TASKS: ${{ matrix.tasks }}
        run: for task in $TASKS; do deno task "$task"; done

  real-tools:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: denoland/setup-deno@22d081ff2d3a40755e97629de92e3bcbfa7cf2ed # v2.0.5
        with:
          deno-version: 2.9.6
      - name: Get micromamba and bubblewrap, and allow the namespaces that the tests and Codex's sandbox need
        run: |
          "$CONDA/bin/conda" create --yes --prefix "$RUNNER_TEMP/conda" --override-channels --channel conda-forge micromamba
          echo "$RUNNER_TEMP/conda/bin" >>"$GITHUB_PATH"
          sudo apt-get update -qq && sudo apt-get install -y bubblewrap
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: deno task test:real
