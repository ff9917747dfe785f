# shellcheck shell=sh
# The settings that the released binary is compiled with. Source this file.
GOFLAGS="$(go env GOFLAGS) -trimpath"
# Inlining in these libraries costs megabytes, and buys no speed that trading shows.
for library in github.com/redis github.com/cockroachdb google.golang.org/protobuf github.com/gogo; do
	GOFLAGS="$GOFLAGS -gcflags=$library/...=-l"
done
export GOFLAGS CGO_ENABLED=0
