#!/bin/sh
# Builds an archive for each platform, and SHA256SUMS. Usage: release.sh VERSION FOLDER.
# PLATFORMS replaces the list.
set -eu
case ${1:-} in
'' | *[!0-9A-Za-z.+-]*)
	echo 'give a version of letters, digits and dots, as in: make release VERSION=1.0.0' >&2
	exit 2
	;;
esac
mkdir -p "$2"
version=$1 out=$(cd "$2" && pwd)
cd "$(dirname "$0")/.."
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT

for platform in ${PLATFORMS:-linux/amd64 linux/arm64 darwin/amd64 darwin/arm64}; do
	name=zqagent-$version-${platform%/*}-${platform#*/}
	mkdir -p "$stage/$name/configs"
	GOOS=${platform%/*} GOARCH=${platform#*/} scripts/build.sh "$stage/$name/zqagent" "$version"
	cp -R LICENSE README.md docs deploy "$stage/$name/"
	cp operator/web/static/uplot/LICENSE "$stage/$name/LICENSE.uplot"
	cp configs/*.yaml configs/*.json "$stage/$name/configs/"
	tar -czf "$out/$name.tar.gz" -C "$stage" "$name"
done

cd "$out"
if command -v sha256sum >/dev/null; then
	sha256sum "zqagent-$version"-*.tar.gz >SHA256SUMS
else
	shasum -a 256 "zqagent-$version"-*.tar.gz >SHA256SUMS
fi
cat SHA256SUMS
