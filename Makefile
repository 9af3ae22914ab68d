# Each target installs the system packages that it lacks, and says so first.

TOOLS := $(or $(AGENTDESK_TOOLS),$(or $(XDG_CACHE_HOME),$(HOME)/.cache)/agentdesk-tools)
export AGENTDESK_TOOLS := $(TOOLS)
LINT_VERSION := v2.15.0
LINT := $(TOOLS)/golangci-lint-$(LINT_VERSION)/golangci-lint

.PHONY: run build test interop lint bench

run: build ## Open the window. Pass arguments as ARGS='--agent demo'.
	./agentdesk $(ARGS)

build:
	@scripts/system-packages.sh build
	go build -o agentdesk .

# Tests against third-party programs belong to interop, also when those are installed.
test: ## Run the tests with the race detector, those in a real window included.
	@scripts/system-packages.sh test
	AGENTDESK_TOOLS=$(CURDIR)/.tools/none go test -race -timeout 20m ./...

interop: ## Install third-party agents and servers, and test against them. Pick one with PEER=opencode.
	@scripts/system-packages.sh test
	scripts/interop.sh $(or $(PEER),all)

lint: $(LINT)
	@scripts/system-packages.sh build
	go vet ./...
	$(LINT) run ./...

$(LINT):
	GOBIN=$(dir $(LINT)) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(LINT_VERSION)

bench: ## Run the benchmarks. Pick some with BENCH=Token.
	@scripts/system-packages.sh test
	go test -p 1 -run '^$$' -bench '$(or $(BENCH),.)' -benchmem -timeout 60m ./...
