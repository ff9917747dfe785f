#!/bin/sh
# Runs the agent against a real model: SmolLM2-135M-Instruct behind llama.cpp's
# server. Installs both into .tools/ first, pinned. Needs micromamba and Python.
# With --install it only installs; other arguments go to go test.
set -eu
cd "$(dirname "$0")/.."
llama=$PWD/.tools/llama.cpp-9222
model=$PWD/.tools/smollm2-135m-instruct.gguf
maker=../shared/tools/make_test_model.py

lacking() {
	echo "the test with a real model is skipped: $1" >&2
	[ -z "${CI:-}" ] || exit 1 # in CI a skip is a failure
	exit 0
}

[ -f "$model" ] || [ -f "$maker" ] || lacking "$maker is absent"
if [ ! -x "$llama/bin/llama-server" ]; then
	command -v micromamba >/dev/null || lacking "micromamba is not installed"
	micromamba create --quiet --yes --prefix "$llama" --channel conda-forge 'llama.cpp=9222=cpu*'
fi
if [ ! -f "$model" ]; then
	venv=.tools/gguf-0.19.0
	python3 -m venv "$venv"
	"$venv/bin/pip" install --quiet --disable-pip-version-check gguf==0.19.0 huggingface_hub==2.8.0 numpy==2.4.6
	"$venv/bin/python" "$maker" "$model.part"
	mv "$model.part" "$model"
fi
[ "${1:-}" != --install ] || exit 0

LLAMA_SERVER=$llama/bin/llama-server LLAMA_MODEL=$model go test -tags llama -count=1 -run '^TestRealModel' "$@" ./e2e
