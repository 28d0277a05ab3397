# The pull request is only data here: the program that judges it is built from
# the base branch, and the job has no secrets and can't write.
name: Verify runs

on:
  pull_request:
    types: [opened, synchronize, reopened, labeled]

permissions:
  contents: read

concurrency:
  group: verify-${{ github.event.pull_request.number }}
  cancel-in-progress: true

jobs:
  verify:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - name: Check out the base branch
        uses: actions/checkout@v5
        with:
          ref: ${{ github.base_ref }}
          path: base
          persist-credentials: false

      - uses: actions/setup-go@v6
        with:
          go-version: stable
          cache: false

      - name: Build the base branch's verifier
        run: sh base/.github/install-speedsheet.sh base "$RUNNER_TEMP/bin"

      - name: Check out the pull request
        uses: actions/checkout@v5
        with:
          path: proposed
          fetch-depth: 0
          persist-credentials: false

      - name: Verify
        env:
          BASE: origin/${{ github.base_ref }}
          # Only adding the label counts, so a later push needs it added again.
          ACCEPTED: ${{ github.event.action == 'labeled' && github.event.label.name == 'protected-change' }}
        run: |
          "$RUNNER_TEMP/bin/speedsheet" verify --root proposed --base "$BASE" --allow-protected-changes="$ACCEPTED"

      - name: Check that the site builds
        run: |
          "$RUNNER_TEMP/bin/speedsheet" build --root proposed --out "$RUNNER_TEMP/site"

      # A broken page or template is no run's fault, so only a build finds it.
      - name: Build
        run: |
          "$RUNNER_TEMP/bin/speedsheet" build --root proposed --out "$RUNNER_TEMP/site"
