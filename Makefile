GO ?= go
VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null)
AGENTS := workers/agentbin/bin/agent-amd64 workers/agentbin/bin/agent-arm64
BUILD := CGO_ENABLED=0 $(GO) build -trimpath

.PHONY: build agents demo test lint cross bench clean $(AGENTS)

build: agents ## bin/repro, with the agents embedded
	$(BUILD) -tags embedagent -ldflags '-s -w -X main.release=$(VERSION)' -o bin/repro ./cmd/repro

agents: $(AGENTS)

$(AGENTS): workers/agentbin/bin/agent-%:
	GOOS=linux GOARCH=$* $(BUILD) -buildvcs=false -ldflags '-s -w' -o $@ ./cmd/repro-agent
