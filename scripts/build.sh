#!/bin/sh
# Builds the static binary that is released. Usage: build.sh FILE VERSION.
# GOOS and GOARCH choose the platform.
set -eu
out=$(cd "$(dirname "$1")" && pwd)/$(basename "$1")
version=$2
cd "$(dirname "$0")/.."

# Inlining in these libraries costs megabytes, and buys no speed that trading shows.
set --
for library in github.com/redis github.com/cockroachdb google.golang.org/protobuf github.com/gogo; do
	set -- "$@" -gcflags "$library/...=-l"
done
CGO_ENABLED=0 exec go build -trimpath "$@" -ldflags "-s -w -X main.version=$version" -o "$out" ./cmd/zqagent
