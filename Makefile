GO ?= go
BINARY := bin/pagesift
# As in a release there is no cgo, which would add a millisecond to the start of every command.
export CGO_ENABLED ?= 0

.PHONY: build browser demo test lint generate bench release

build:
	$(GO) build -o $(BINARY) ./cmd/pagesift

browser: build
	@scripts/need-browser $(BINARY)

demo: browser
	$(BINARY) run examples/demo.json --site examples --headless

# Packages run one at a time: most start a browser, and pages behave differently on a starved machine.
test: browser
	$(GO) test -p 1 $(TESTFLAGS) ./...

# The targets below need the tools that CONTRIBUTING.md lists.

# golangci-lint caches findings by content but with absolute paths, so checkouts cannot share a cache.
lint: export GOLANGCI_LINT_CACHE = $(CURDIR)/.tools/lint-cache
lint:
	@unformatted=$$(gofmt -l $$(git ls-files '*.go')); test -z "$$unformatted" || { echo "gofmt: $$unformatted"; exit 1; }
	$(GO) vet -tags ci,conformance ./... ./bench/...
	golangci-lint run ./... ./bench/...
	buf lint
	cd services/browser/sensor && npm ci --no-audit --no-fund && npm run check

generate:
	GOBIN=$(CURDIR)/.tools/bin $(GO) install google.golang.org/protobuf/cmd/protoc-gen-go@v1.36.12
	GOBIN=$(CURDIR)/.tools/bin $(GO) install google.golang.org/grpc/cmd/protoc-gen-go-grpc@v1.6.2
	PATH="$(CURDIR)/.tools/bin:$$PATH" buf generate
	$(GO) generate ./internal/transport

bench: browser
	cd bench && npm ci --ignore-scripts --no-audit --no-fund
	cd e2e/playwright && npm ci --ignore-scripts --no-audit --no-fund
	$(GO) run ./bench $(BENCHFLAGS)

# Builds everything that a release consists of into dist/, and publishes nothing.
RELEASEFLAGS ?= --snapshot
release:
	goreleaser release --clean --skip=publish $(RELEASEFLAGS)
	$(GO) run ./packaging
