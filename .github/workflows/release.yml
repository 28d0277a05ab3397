# A tag such as v1.2.0 publishes the archives, their checksums and their signatures.
name: Release

on:
  push:
    tags: ["v[0-9]*"]

permissions:
  contents: read

jobs:
  # Building needs no right to sign or to publish, so it has none.
  build:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false

      - uses: actions/setup-go@v6
        with:
          go-version: stable
          cache: false

      - name: Verify the runs that the program will hold
        run: go run ./cmd/verify

      - name: Build the archives and SHA256SUMS
        run: go run ./cmd/release -version "${GITHUB_REF_NAME#v}" -out dist

      - uses: actions/upload-artifact@v7
        with:
          name: dist
          path: dist
          if-no-files-found: error

  publish:
    needs: build
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      actions: read
      contents: write
      id-token: write # proves the workflow's identity to Sigstore
    env:
      GH_REPO: ${{ github.repository }}
    steps:
      - uses: sigstore/cosign-installer@v4.0.0

      - name: Fetch the archives
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh run download "$GITHUB_RUN_ID" --name dist --dir dist

      - name: Sign each file, and check it as a user would
        working-directory: dist
        run: |
          sha256sum --check SHA256SUMS
          for file in *; do
            cosign sign-blob --yes --bundle "$file.sigstore.json" "$file"
            cosign verify-blob --bundle "$file.sigstore.json" \
              --certificate-identity "$GITHUB_SERVER_URL/$GITHUB_WORKFLOW_REF" \
              --certificate-oidc-issuer https://token.actions.githubusercontent.com "$file"
          done

      - name: Publish
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes dist/*
