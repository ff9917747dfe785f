#!/usr/bin/env bash
# Runs go test, and says which tests skipped and why: without -v, go test would not.
set -euo pipefail
cd "$(dirname "$0")/.."
ZQAGENT_SKIPS=$(mktemp)
export ZQAGENT_SKIPS
trap 'cat "$ZQAGENT_SKIPS" >&2; rm -f "$ZQAGENT_SKIPS"' EXIT
go test -count 1 -timeout 15m "$@"
