# In the repository's settings, set Pages to deploy from GitHub Actions.
name: Publish the site

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: pages
  cancel-in-progress: false

jobs:
  build:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    permissions:
      contents: read
      pages: read
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false

      - uses: actions/setup-go@v6
        with:
          go-version: stable
          cache: false

      - name: Build the program
        run: sh .github/install-speedsheet.sh . "$RUNNER_TEMP/bin"

      - id: pages
        uses: actions/configure-pages@v6

      - name: Verify the runs and build the site
        env:
          BASE_URL: ${{ steps.pages.outputs.base_url }}/
        run: |
          "$RUNNER_TEMP/bin/speedsheet" build --base-url "$BASE_URL" --out "$RUNNER_TEMP/site"

      - uses: actions/upload-pages-artifact@v5
        with:
          path: ${{ runner.temp }}/site

  deploy:
    needs: build
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v5
