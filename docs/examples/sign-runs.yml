# Signs runs with this workflow's identity, so that there is no key to keep.
# Copy it to .github/workflows/ on your fork's main branch, and set SIGNER.
# docs/signing.md gives the signer's file that goes with it.
#
# This example has not been run against Sigstore's public services.
name: Sign runs

# The identity names the branch that the workflow starts from, so that is always
# main, and the branch to sign is an input.
on:
  workflow_dispatch:
    inputs:
      branch:
        description: The branch that holds the unsigned runs
        required: true

permissions:
  contents: read
  id-token: write # proves the workflow's identity to Sigstore

env:
  SIGNER: example-lab

jobs:
  sign:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    steps:
      - name: Refuse to sign under another identity
        if: github.ref != 'refs/heads/main'
        run: |
          echo "Start this workflow from main, and name your branch in its input." >&2
          exit 1

      - uses: actions/checkout@v5
        with:
          ref: ${{ inputs.branch }}
          persist-credentials: false

      - uses: sigstore/cosign-installer@v4.0.0

      # Each signature enters a public log, with the repository's name.
      - name: Sign each run and note that has no bundle
        run: |
          for file in "runs/$SIGNER"/*.toml "runs/$SIGNER"/corrections/*.toml; do
            if [ -f "$file" ] && [ ! -e "$file.sigstore.json" ]; then
              cosign sign-blob --yes --bundle "$file.sigstore.json" "$file"
            fi
          done

      # Unpack this into runs/SIGNER, run 'speedsheet verify', and commit.
      - uses: actions/upload-artifact@v7
        with:
          name: signed-runs
          path: runs/${{ env.SIGNER }}
