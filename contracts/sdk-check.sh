#!/bin/sh
# Drives "zqagent devnet" with ZeroQuant's own SDK, through the 15 checks of
# ../shared/peers/zeroquant_client.py. ZQAGENT may name a binary that is built already.
set -eu
cd "$(dirname "$0")/.."
client=../shared/peers/zeroquant_client.py
if [ ! -f "$client" ]; then
	echo "skipped: $client is absent" >&2
	[ -z "${CI:-}" ]
	exit
fi

venv=.tools/zeroquant-sdk-0.3.3
if [ ! -f "$venv/installed" ]; then
	python3 -m venv "$venv"
	"$venv/bin/pip" install --quiet --disable-pip-version-check zeroquant-sdk==0.3.3 web3==6.20.4
	touch "$venv/installed"
fi

dir=$(mktemp -d)
trap '[ -z "${devnet:-}" ] || { kill "$devnet" && wait "$devnet"; } 2>/dev/null || true; rm -rf "$dir"' EXIT
[ -n "${ZQAGENT:-}" ] || go build -o "$dir/zqagent" ./cmd/zqagent
port=$(python3 -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])')
"${ZQAGENT:-$dir/zqagent}" devnet --dir "$dir/devnet" --port "$port" --base WETH --step 1h >"$dir/log" 2>&1 &
devnet=$!
tries=0
until [ -s "$dir/devnet/devnet.env" ]; do
	tries=$((tries + 1))
	if [ "$tries" -gt 120 ] || ! kill -0 "$devnet" 2>/dev/null; then
		cat "$dir/log" >&2
		echo "the devnet did not start" >&2
		exit 1
	fi
	sleep 0.5
done

set -a
. "$dir/devnet/devnet.env"
set +a
"$venv/bin/python" "$client" | tee "$dir/checks"
[ "$(grep -c '^ok' "$dir/checks")" -eq 15 ]
