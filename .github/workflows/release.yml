# Builds the packages for each platform, and keeps them as the run's artifacts. It publishes nothing.
name: Release packages

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  package:
    name: Package for ${{ matrix.platform }}
    strategy:
      fail-fast: false
      # jlink makes a runtime for the platform that it runs on.
      matrix:
        include:
          - { platform: linux-x64, runner: ubuntu-24.04 }
          - { platform: linux-arm64, runner: ubuntu-24.04-arm }
          - { platform: macos-x64, runner: macos-15-intel }
          - { platform: macos-arm64, runner: macos-15 }
          - { platform: windows-x64, runner: windows-2025 }
          - { platform: windows-arm64, runner: windows-11-arm }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 30
    env:
      PLATFORM: ${{ matrix.platform }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false

      # Microsoft builds JDK 17 for all six.
      - uses: actions/setup-java@dd06d9cba3e5552c54d9f8ea23572deb30010f7c # v6.0.0
        with:
          distribution: microsoft
          java-version: "17"

      - uses: actions/setup-node@820762786026740c76f36085b0efc47a31fe5020 # v7.0.0
        with:
          node-version: "22"

      - name: Build
        run: ./mvnw --batch-mode --no-transfer-progress -Pdist

      - name: Start the npm package, and write the checksums
        shell: bash
        working-directory: target/dist
        run: |
          npx --yes ./*-"$PLATFORM".tgz status --help
          openssl dgst -sha256 -r ./*.tar.gz ./*.tgz >"SHA256SUMS-$PLATFORM"

      - uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: ${{ matrix.platform }}
          path: target/dist/
          if-no-files-found: error
