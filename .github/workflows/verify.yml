# The pull request is only data here: the program that judges it is built from
# the base branch, and the job has no secrets and can't write.
name: Verify runs

# The title records that a maintainer accepted this commit's protected changes.
run-name: >-
  ${{ github.event.action == 'labeled' && github.event.label.name == 'protected-change' && 'Accept' || 'Verify' }}
  pull request ${{ github.event.pull_request.number }}

on:
  pull_request:
    types: [opened, synchronize, reopened, labeled, unlabeled]

permissions:
  actions: read
  contents: read

concurrency:
  group: verify-${{ github.event.pull_request.number }}
  cancel-in-progress: true

jobs:
  verify:
    name: Verify runs # what a required check is matched by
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

      # The label holds for the commit at which it was added, so a later push needs it
      # added again. Skipping the job for other labels would count as a pass.
      - name: Find whether a maintainer accepted this commit
        id: label
        if: contains(github.event.pull_request.labels.*.name, 'protected-change')
        env:
          ADDED_NOW: ${{ github.event.action == 'labeled' && github.event.label.name == 'protected-change' }}
          COMMIT: ${{ github.event.pull_request.head.sha }}
          NUMBER: ${{ github.event.pull_request.number }}
          GH_TOKEN: ${{ github.token }}
        run: |
          titles=$(gh api --paginate "repos/$GITHUB_REPOSITORY/actions/workflows/verify.yml/runs?event=pull_request&head_sha=$COMMIT" \
            --jq '.workflow_runs[].display_title')
          if [ "$ADDED_NOW" = true ] || grep -Fqx "Accept pull request $NUMBER" <<<"$titles"; then
            echo accepted=true >>"$GITHUB_OUTPUT"
          fi

      - name: Verify
        env:
          BASE: origin/${{ github.base_ref }}
          AUTHOR: ${{ github.event.pull_request.user.login }}
          ACCEPTED: ${{ steps.label.outputs.accepted == 'true' }}
        run: |
          "$RUNNER_TEMP/bin/speedsheet" verify --root proposed --base "$BASE" --author "${AUTHOR-}" --allow-protected-changes="$ACCEPTED"

      # A broken page or template is no run's fault, so only a build finds it.
      - name: Build
        run: |
          "$RUNNER_TEMP/bin/speedsheet" build --root proposed --out "$RUNNER_TEMP/site"
