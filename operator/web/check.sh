#!/bin/sh
# Lints and type-checks the dashboard's and the wallet page's JavaScript and the contracts' scripts,
# and checks that the embedded uPlot is the pinned release. Needs Node.js 20.19 or later.
set -eu

web=$(cd "$(dirname "$0")" && pwd)
# The work is done on a copy: some npm packages hold Go files, which ./... would find here.
work=$web/../../.tools/web
mkdir -p "$work"
cd "$work"

if ! cmp -s "$web/package-lock.json" installed.json; then
  cp "$web/package.json" "$web/package-lock.json" .
  npm ci --ignore-scripts --no-audit --no-fund
  cp package-lock.json installed.json
fi
rm -rf static
cp -R "$web/static" "$web/types.d.ts" "$web/tsconfig.json" "$web/eslint.config.js" .
cp "$web/../../chain/owner/wallet/static/wallet.js" static

for file in uPlot.iife.min.js uPlot.min.css; do
  cmp "node_modules/uplot/dist/$file" "static/uplot/$file"
done
node_modules/.bin/eslint --max-warnings 0 static/*.js
node_modules/.bin/tsc --project .

rm -rf scripts && mkdir scripts
for file in "$web"/../../contracts/*.js; do
  sed 's|\(require("\./[a-z]*\)\.js"|\1.cjs"|' "$file" >"scripts/$(basename "$file" .js).cjs"
done
echo 'declare module "solc"; declare module "solc/package.json";' >scripts/solc.d.ts
node_modules/.bin/eslint --max-warnings 0 scripts/*.cjs
node_modules/.bin/tsc --ignoreConfig --allowJs --checkJs --noEmit --strict --module preserve --target es2023 --types node scripts/*
