#!/bin/sh
# Installs the four other backtesters under .tools/peers, each in its own
# Python 3.11 environment. They have licences of their own, and run beside zqagent only.
set -eu
cd "$(dirname "$0")/.."

install() {
	home=.tools/peers/$1
	shift
	if [ "$(cat "$home/installed" 2>/dev/null)" != "$*" ]; then
		"${PYTHON:-python3.11}" -m venv "$home"
		"$home/bin/pip" install --quiet --disable-pip-version-check "$@"
		echo "$*" >"$home/installed"
	fi
}

install freqtrade freqtrade==2026.9
install nautilus nautilus-trader==1.221.0 pandas==2.3.3
install backtrader backtrader==1.9.78.123 pandas==2.3.3
install vectorbt vectorbt==1.2.0 vectorbt-rust==1.2.0 ta-lib==0.8.3.post1
