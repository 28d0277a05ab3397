# In the repository's settings, allow GitHub Actions to create pull requests.
name: Refresh scores and prices

on:
  schedule:
    - cron: "17 5 1 * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  refresh:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    permissions:
      contents: write
      pull-requests: write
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

      - name: Rewrite the files, and build the site from them
        run: |
          "$RUNNER_TEMP/bin/speedsheet" refresh >"$RUNNER_TEMP/summary"
          "$RUNNER_TEMP/bin/speedsheet" build --out "$RUNNER_TEMP/site"

      - name: Open a pull request
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          git add content/market
          git diff --cached --quiet && exit 0
          git switch --create "refresh-$GITHUB_RUN_ID"
          git -c user.name='github-actions[bot]' -c user.email='41898282+github-actions[bot]@users.noreply.github.com' \
            commit --message "Refresh scores, rents and API prices"
          gh auth setup-git
          git push --set-upstream origin HEAD
          gh pr create --title "Refresh scores, rents and API prices" --body-file "$RUNNER_TEMP/summary"
