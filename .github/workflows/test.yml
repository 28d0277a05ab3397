# Runs and notes need only "Verify runs", so this starts for code, templates and the catalog alone.
name: Test

on:
  pull_request:
    paths:
      - "**.go"
      - go.mod
      - go.sum
      - .ci/**
      - .github/**
      - .golangci.*
      - biome.json
      - content/**
      - internal/**
      - templates/**
      - webtest/**

permissions:
  contents: read

concurrency:
  group: test-${{ github.event.pull_request.number }}
  cancel-in-progress: true

jobs:
  test:
    runs-on: ubuntu-latest
    # The steps install Debian's own Chromium and Firefox.
    container: golang:1.26-trixie
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false

      - name: Install Node.js, Python and the tools that unpack micromamba
        run: |
          git config --global --add safe.directory "$GITHUB_WORKSPACE"
          apt-get update -qq
          apt-get install -y -qq nodejs npm python3-venv bzip2

      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none

      - run: .ci/install
      - run: .ci/test
      - run: .ci/build
      - run: .ci/lint
      - run: .ci/try-install
