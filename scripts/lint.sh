#!/bin/sh
# Every linter and type checker, and the checks that generated files are current.
set -eux
cd "$(dirname "$0")/.."

go mod tidy -diff
.tools/bin/golangci-lint run --build-tags llama,container ./...

contracts/forge.sh fmt --check
contracts/check-bindings.sh
contracts/slither.sh

operator/web/check.sh
git ls-files -z '*.sh' .ci/run | xargs -0 shellcheck
.tools/lint/bin/ruff check --quiet --no-cache bench e2e/testdata
.tools/lint/bin/mypy --strict --cache-dir /dev/null bench
.tools/lint/bin/kubernetes-validate --strict --quiet deploy/kubernetes/*.yaml deploy/guard/kubernetes.yaml
.tools/bin/promtool check rules deploy/guard/alerts.yml
(cd deploy/prometheus && ../../.tools/bin/promtool check config prometheus.yml && ../../.tools/bin/promtool test rules alerts_test.yml)
