VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null)
AGENTS := workers/agentbin/bin/agent-amd64 workers/agentbin/bin/agent-arm64
BUILD := CGO_ENABLED=0 go build -trimpath
REPRO := -tags embedagent -ldflags '-s -w -X main.release=$(VERSION)' ./cmd/repro
TOOLS := $(CURDIR)/bin/tools
LINTER := github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0
STRESS := golang.org/x/tools/cmd/stress@v0.53.0

# The go command knows what is up to date, so every target runs.
.PHONY: build demo test test-all lint cross bench clean $(AGENTS)

# bin/repro, with the agents embedded, and the external drivers.
build: $(AGENTS)
	$(BUILD) -o bin/repro $(REPRO)
	$(BUILD) -buildvcs=false -ldflags '-s -w' -o bin/ ./cmd/repro-driver-cargo

$(AGENTS): workers/agentbin/bin/agent-%:
	GOOS=linux GOARCH=$* $(BUILD) -buildvcs=false -ldflags '-s -w' -o $@ ./cmd/repro-agent

# The main job, on the example. Exit status 1 is its finding.
demo: build
	bin/repro run -C testdata/examples/bus TestSend --cpus 0.5,2 --count 300 || [ $$? = 1 ]

# One package at a time: a test meets a quota only if the cores are free.
test:
	.ci/install
	go test -count=1 -p 1 -timeout=60m ./...

# Adds the slow end-to-end tests that CI has no time for.
test-all:
	.ci/install
	go test -count=1 -timeout=90m ./cmd/e2e -thorough

lint: $(AGENTS)
	go vet ./...
	GOOS=darwin go vet ./workers/agent ./workers/sandbox
	GOBIN=$(TOOLS) go install $(LINTER)
	$(TOOLS)/golangci-lint run ./... ./testdata/seeded

cross: $(AGENTS)
	GOOS=darwin GOARCH=arm64 $(BUILD) -o bin/darwin-arm64/repro $(REPRO)
	GOOS=linux GOARCH=arm64 $(BUILD) -o bin/linux-arm64/repro $(REPRO)
	GOOS=darwin GOARCH=arm64 $(BUILD) -o bin/darwin-arm64/ ./cmd/repro-driver-cargo
	GOOS=linux GOARCH=arm64 $(BUILD) -o bin/linux-arm64/ ./cmd/repro-driver-cargo

# Whole commands beside their peers. BENCH picks some by pattern.
BENCH ?= .
bench:
	.ci/install
	GOBIN=$(TOOLS) go install $(STRESS)
	PATH="$(TOOLS):$$PATH" go test -run '^$$' -bench '$(BENCH)' -benchtime 1x -timeout 60m ./cmd/e2e

clean:
	rm -rf bin workers/agentbin/bin
