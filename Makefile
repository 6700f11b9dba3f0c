VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null)
PREFIX ?= $(HOME)/.local
PLATFORMS ?= linux-amd64 linux-arm64 darwin-amd64 darwin-arm64
AGENTS := workers/agentbin/bin/agent-amd64 workers/agentbin/bin/agent-arm64
TOOLS := $(CURDIR)/bin/tools
LINTER := github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.16.0
STRESS := golang.org/x/tools/cmd/stress@v0.54.0

# With the same settings, building, checking and testing compile the libraries once. The tests' own projects get none.
# Debug information is stripped anyway, and collecting less garbage speeds the compiler and the linter up.
FLAGS := -trimpath -gcflags=all=-dwarf=false
SETTINGS := CGO_ENABLED=0 GOGC=300 GOFLAGS='$(GOFLAGS) $(FLAGS)'
TEST := CGO_ENABLED=0 GOGC=300 go test $(FLAGS) -vet=off -exec 'env -u CGO_ENABLED -u GOGC' -count=1
BUILD := $(SETTINGS) go build -buildvcs=false -ldflags '-s -w -X main.release=$(VERSION)'
PROGRAMS := -tags embedagent ./cmd/repro ./cmd/repro-driver-cargo

# The go command knows what is up to date, so every target runs.
.PHONY: build install dist demo test test-all lint bench clean $(AGENTS)

# bin/repro, with the agents embedded, and the external drivers.
build: $(AGENTS)
	$(BUILD) -o bin/ $(PROGRAMS)

$(AGENTS): workers/agentbin/bin/agent-%:
	GOOS=linux GOARCH=$* $(SETTINGS) go build -buildvcs=false -ldflags '-s -w' -o $@ ./cmd/repro-agent

# completions writes those of each shell below a prefix, where the shell looks for them.
define completions
	mkdir -p "$1/share/bash-completion/completions" "$1/share/zsh/site-functions" "$1/share/fish/vendor_completions.d"
	bin/repro completion bash >"$1/share/bash-completion/completions/repro"
	bin/repro completion zsh >"$1/share/zsh/site-functions/_repro"
	bin/repro completion fish >"$1/share/fish/vendor_completions.d/repro.fish"
endef

install: build
	install -d "$(DESTDIR)$(PREFIX)/bin"
	install bin/repro bin/repro-driver-cargo "$(DESTDIR)$(PREFIX)/bin"
	$(call completions,$(DESTDIR)$(PREFIX))

# An archive for each platform in bin/dist, laid out as a prefix, and their checksums.
dist: build
	rm -rf bin/dist
	$(call completions,bin/dist/repro)
	mkdir -p bin/dist/repro/share/doc/repro && cp -R README.md CHANGELOG.md docs bin/dist/repro/share/doc/repro
	for p in $(PLATFORMS); do \
	  GOOS=$${p%-*} GOARCH=$${p#*-} $(BUILD) -o bin/dist/repro/bin/ $(PROGRAMS) && \
	  tar -czf bin/dist/repro-$(VERSION)-$$p.tar.gz -C bin/dist repro || exit; \
	done
	cd bin/dist && rm -r repro && shasum -a 256 *.tar.gz >SHA256SUMS

# The main job, on the example. Exit status 1 is its finding.
demo: build
	bin/repro run -C testdata/examples/bus TestSend --cpus 0.5,2 --count 300 || [ $$? = 1 ]

# The end-to-end tests run alone: a test meets a quota only if the cores are free.
test:
	.ci/install
	$(TEST) $$(go list ./... | grep -v /cmd/e2e)
	$(TEST) -timeout=60m ./cmd/e2e

# Adds the slow end-to-end tests that CI has no time for.
test-all:
	.ci/install
	$(TEST) -timeout=180m ./cmd/e2e -thorough

# The linter reads only code that is no newer than the Go that built it, so it is built here.
lint: $(AGENTS)
	$(SETTINGS) go vet ./...
	$(SETTINGS) go run $(LINTER) run ./... ./testdata/seeded

# Whole commands beside their peers. BENCH picks some by pattern.
BENCH ?= .
bench:
	.ci/install
	GOBIN=$(TOOLS) go install $(STRESS)
	PATH="$(TOOLS):$$PATH" $(TEST) -run '^$$' -bench '$(BENCH)' -benchtime 1x -timeout 180m ./cmd/e2e

clean:
	rm -rf bin workers/agentbin/bin
