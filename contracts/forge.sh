#!/bin/sh
# Runs the pinned forge in this folder. npm's own launcher drops forge's exit
# status, so through it a failing test would pass.
set -eu
cd "$(dirname "$0")"
for forge in node_modules/@foundry-rs/forge-*/bin/forge; do
	[ -x "$forge" ] && exec "$forge" "$@"
done
echo 'forge is not installed; run "npm ci" in contracts' >&2
exit 1
