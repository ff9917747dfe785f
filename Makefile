# Tools are installed, pinned, into .tools and contracts/node_modules.
.PHONY: build test race test-llama test-container lint generate sim drill crash-drill prove mutate bench release record-release

build:
	go build -o bin/zqagent ./cmd/zqagent

# Under the race detector these would compile all of go-ethereum a second time, so make race does that.
WITH_AN_EVM = chain chain/devnet contracts internal/testing/testchain cmd/zqagent
# It cannot see into the built program that e2e and compat run, and makes the rest ten times as slow.
WITHOUT_RACE = e2e compat $(WITH_AN_EVM) \
	backtest agent/sim backtest/tune internal/app/demo decision/learning backtest/stats market/candlefile

# The Go tests, 2,000 fault schedules, and the contracts' tests.
# The race detector needs cgo, but the programs that tests build keep the caller's setting.
test:
	scripts/install.sh test
	CGO_ENABLED=1 scripts/go-test.sh -race -exec "env CGO_ENABLED=$$(go env CGO_ENABLED)" $$(go list ./... | grep -vxF $(WITHOUT_RACE:%=-e zqagent/%))
	scripts/go-test.sh $(WITHOUT_RACE:%=./%)
	scripts/go-test.sh ./agent/sim -run Twice -schedules 2000
	contracts/forge.sh test

race:
	scripts/install.sh test
	CGO_ENABLED=1 scripts/go-test.sh -race $(WITH_AN_EVM:%=./%)

# A real language model, behind llama.cpp.
test-llama:
	scripts/install.sh test
	e2e/llama.sh

# The image's final stage, and installs from an archive and from a clone. Needs root.
test-container:
	scripts/install.sh test container
	scripts/go-test.sh -tags container -run 'TestImage|TestInstall' ./e2e

lint:
	scripts/install.sh test lint
	scripts/lint.sh

generate:
	scripts/install.sh test
	go generate ./contracts/...
	go test ./configs -update
	go test ./statemgr -run ChannelTable -update

# Over 100,000 of these have the second vault.
sim:
	GOGC=800 go test ./agent/sim -v -timeout 0 -schedules 130000

drill:
	scripts/install.sh test
	go test ./e2e -v -count 1 -timeout 0 -run TestDrill -kills 200 -scaling-kills 200 -slicing-kills 200 -blackouts 20

# It runs in real time, for about twelve minutes. BESIDE names another zqagent to compare with.
crash-drill:
	scripts/install.sh test
	go test ./e2e -v -count 1 -timeout 0 -run CrashDrill -crash-in-full -crash-beside "$(BESIDE)"

# The vault's symbolic proofs, each also shown to fail without its guards.
prove:
	scripts/install.sh prove
	contracts/prove.js

mutate:
	scripts/install.sh test
	contracts/mutate.js

bench:
	scripts/install.sh test
	go test -p 1 -run '^$$' -bench . -timeout 0 ./...

# make release VERSION=1.0.0
release:
	scripts/release.sh "$(VERSION)" dist

# Records what a release promises, for the tests in compat, and then checks today's code by it.
# make record-release RELEASE=1.0.0 TREE=../zqagent-1.0.0
record-release:
	@test -n "$(RELEASE)" -a -f "$(TREE)/go.mod" || { echo "give RELEASE=name and TREE=the folder of its source" >&2; exit 2; }
	@test ! -e "compat/testdata/$(RELEASE)" || { echo "compat/testdata/$(RELEASE) exists; to record it again, delete it first" >&2; exit 2; }
	scripts/install.sh test
	CI=true go test -count 1 ./compat -record "$(RELEASE)" -tree "$$(cd "$(TREE)" && pwd)"
	scripts/go-test.sh ./compat
