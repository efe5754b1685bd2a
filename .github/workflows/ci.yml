name: CI

on:
  push:
    branches: [main]
  pull_request:
  # Vulnerabilities are published whether or not the code changes.
  schedule:
    - cron: "23 5 * * 1"
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  verify:
    name: Test, then scan the images
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false

      - uses: actions/setup-java@dd06d9cba3e5552c54d9f8ea23572deb30010f7c # v6.0.0
        with:
          distribution: temurin
          java-version: "17"

      # For the MCP clients that the tests drive.
      - uses: actions/setup-node@820762786026740c76f36085b0efc47a31fe5020 # v7.0.0
        with:
          node-version: "22"

      - name: Add Podman and gVisor
        run: sudo .ci/prepare-runner

      # The test cluster installs Kubernetes with it.
      - name: Add micromamba
        run: |
          "$CONDA/bin/conda" create --quiet --yes --prefix "$RUNNER_TEMP/micromamba" \
            --override-channels --channel conda-forge micromamba=2
          sudo ln -s "$RUNNER_TEMP/micromamba/bin/micromamba" /usr/local/bin/

      # As root, for the test cluster, and because rootless Podman can apply limits only in a login session.
      # The runner's XDG variables would send root to the runner's own folders.
      - name: Test
        run: sudo env -i HOME=/root LANG=C.UTF-8 PATH="$PATH" JAVA_HOME="$JAVA_HOME" .ci/run

      - name: Install Trivy
        run: sudo .ci/install-trivy /usr/local/bin

      - name: Scan the images that the tests built
        run: sudo .ci/scan-images

  # These runners have no engine for Linux containers.
  unit-tests:
    name: Compile and run the unit tests on ${{ matrix.os }}
    strategy:
      fail-fast: false
      matrix:
        os: [windows-2025, macos-15]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 20
    steps:
      # Some tests compare the manual and the sample settings line by line.
      - name: Keep the repository's line endings
        run: |
          git config --global core.autocrlf false
          git config --global core.eol lf

      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false

      - uses: actions/setup-java@dd06d9cba3e5552c54d9f8ea23572deb30010f7c # v6.0.0
        with:
          distribution: temurin
          java-version: "17"

      # On Windows this is mvnw.cmd, started from PowerShell 7.
      - name: Test
        run: ./mvnw --batch-mode --no-transfer-progress test

  newest-jdk:
    name: Set up on the newest JDK
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false

      - uses: actions/setup-java@dd06d9cba3e5552c54d9f8ea23572deb30010f7c # v6.0.0
        with:
          distribution: temurin
          java-version: "27"

      - name: Set up
        run: ./mvnw --batch-mode --no-transfer-progress -Psetup -Dsetup.args=javascript
