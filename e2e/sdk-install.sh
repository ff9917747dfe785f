#!/bin/sh
# Installs ZeroQuant's SDK in .tools/sdk, for sdk_test.go. It needs Python 3.11.
set -eu
venv="$(cd "$(dirname "$0")/.." && pwd)/.tools/sdk"

# The SDK signs only with web3 6. The rest is what those two bring.
pins='zeroquant-sdk==0.3.3 web3==6.20.4
aiohappyeyeballs==2.7.1 aiohttp==3.14.5 aiosignal==1.4.0 annotated-types==0.8.0 anyio==4.16.0 attrs==26.1.0
bitarray==3.13.0 certifi==2026.10.19.post1 charset-normalizer==3.5.3 ckzg==1.0.2 cytoolz==1.2.0
eth-account==0.11.3 eth-hash==0.8.0 eth-keyfile==0.10.0 eth-keys==0.8.0 eth-rlp==1.0.1 eth-typing==4.4.0
eth-utils==4.1.1 eth_abi==6.0.0 frozenlist==1.8.0 h11==0.16.0 hexbytes==0.3.1 httpcore==1.0.9 httpx==0.29.0
idna==3.22 jsonschema==4.26.0 jsonschema-specifications==2025.9.1 lru-dict==1.2.0 multidict==7.3.0
parsimonious==0.10.0 propcache==0.5.4 protobuf==7.37.1 py-ecc==8.0.0 pycryptodome==3.24.1 pydantic==2.14.4
pydantic_core==2.50.5 pyunormalize==18.0.0 referencing==0.37.0 regex==2026.12.23 requests==2.34.2 rlp==5.0.0
rpds-py==2026.9.1 tenacity==9.2.1 toolz==1.2.0 typing-inspection==0.4.5 typing_extensions==4.16.0
urllib3==2.8.1 websockets==13.1 yarl==1.25.1'

if [ "$(cat "$venv/installed" 2>/dev/null)" = "$pins" ] && "$venv/bin/python" -c '' 2>/dev/null; then
	exit 0
fi
"${PYTHON:-python3}" -m venv --clear "$venv"
# shellcheck disable=SC2086 # each pin is a word
"$venv/bin/pip" install --quiet --disable-pip-version-check --no-compile --no-deps $pins
printf '%s\n' "$pins" >"$venv/installed"
