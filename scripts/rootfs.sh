#!/bin/sh
# Lays out everything that the image holds: in FOLDER/root what belongs to root, and in
# FOLDER/user what belongs to the agent. Usage: rootfs.sh FOLDER VERSION. GOARCH chooses the processor.
set -eu
root=$1/root
mkdir -p "$root/etc/ssl/certs" "$root/tmp" "$1/user/data"
GOOS=linux "$(dirname "$0")/build.sh" "$root/zqagent" "$2"
cp /etc/ssl/certs/ca-certificates.crt "$root/etc/ssl/certs/"
echo 'zqagent:x:65532:65532::/data:/nonexistent' >"$root/etc/passwd"
chmod -R u=rwX,go=rX "$1"
