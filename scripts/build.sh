#!/bin/sh
# Builds the static binary that is released. Usage: build.sh FILE VERSION.
# GOOS and GOARCH choose the platform.
set -eu
out=$(cd "$(dirname "$1")" && pwd)/$(basename "$1")
version=$2
cd "$(dirname "$0")/.."
. scripts/build-env.sh
exec go build -ldflags "-s -w -X main.version=$version" -o "$out" ./cmd/zqagent
