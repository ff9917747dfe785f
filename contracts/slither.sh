#!/bin/sh
# Runs slither on src, and fails on any finding of medium or high severity that
# the code does not answer with a slither-disable comment and its reason.
set -eu
cd "$(dirname "$0")"
version=0.11.6
venv="$PWD/../.tools/slither-$version"
if [ ! -x "$venv/bin/slither" ]; then
	python3 -m venv "$venv"
	"$venv/bin/pip" install --quiet --disable-pip-version-check "slither-analyzer==$version"
fi

# slither runs whichever forge is on the path, and wants a build of its own.
build=$(mktemp -d)
trap 'rm -rf "$build"' EXIT
ln -s "$PWD"/node_modules/@foundry-rs/forge-*/bin/forge "$build/forge"
export PATH="$build:$PATH" FOUNDRY_OUT="$build/out" FOUNDRY_CACHE_PATH="$build/cache"
forge build --quiet --build-info src
"$venv/bin/slither" . --foundry-ignore-compile --foundry-out-directory "$build/out" --filter-paths node_modules \
	--exclude-optimization --exclude-informational --exclude-low --fail-medium
