#!/bin/sh
# Builds the static binary that is released. Usage: build.sh FILE VERSION.
# GOOS and GOARCH choose the platform.
set -eu
CGO_ENABLED=0 exec go build -C "$(dirname "$0")/.." -trimpath -ldflags "-s -w -X main.version=$2" -o "$(cd "$(dirname "$1")" && pwd)/$(basename "$1")" ./cmd/zqagent
