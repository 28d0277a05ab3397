#!/bin/sh
# Builds the speedsheet program for the site in folder $1, into folder $2.
#
# A site that holds the program's source builds that. Any other site names the
# source in .github/speedsheet-source: a git address and a full commit id, on
# one line. Either way the site's own history fixes which program checks it.
set -eu

site=$1
mkdir -p "$2"
program=$(cd "$2" && pwd)/speedsheet
source=$site

if [ ! -d "$site/cmd/speedsheet" ]; then
	address='' commit=''
	if [ -f "$site/.github/speedsheet-source" ]; then
		line=$(tr -d '\r' <"$site/.github/speedsheet-source")
		address=${line%% *} commit=${line##* }
	fi
	if ! printf '%s\n' "$commit" | grep -Eqx '[0-9a-f]{40}|[0-9a-f]{64}'; then
		echo "This site does not say which speedsheet checks it. On its main branch, write" >&2
		echo "the program's git address and a full commit id in .github/speedsheet-source." >&2
		exit 1
	fi
	source=$(mktemp -d)
	trap 'rm -rf "$source"' EXIT
	git -C "$source" init --quiet
	git -C "$source" fetch --quiet --depth 1 -- "$address" "$commit"
	git -C "$source" checkout --quiet --detach "$commit"
fi

go build -C "$source" -trimpath -o "$program" ./cmd/speedsheet
