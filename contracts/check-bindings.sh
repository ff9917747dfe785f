#!/bin/sh
# Fails when the committed Go bindings are not those of the Solidity source.
set -eu
cd "$(dirname "$0")"
exec go run ./internal/bindgen -check
