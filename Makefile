# Each target installs the system packages that it lacks, and says so first.

TOOLS := $(or $(AGENTDESK_TOOLS),$(or $(XDG_CACHE_HOME),$(HOME)/.cache)/agentdesk-tools)
export AGENTDESK_TOOLS := $(TOOLS)
LINT_VERSION := v2.16.0
LINT := $(TOOLS)/golangci-lint-$(LINT_VERSION)/golangci-lint
FYNE_VERSION := v1.7.4
FYNE := $(TOOLS)/fyne-$(FYNE_VERSION)/fyne
PREFIX ?= $(if $(filter 0,$(shell id -u)),/usr/local,$(HOME)/.local)
SHARE := $(DESTDIR)$(PREFIX)/share
ID := io.agentdesk.app

.PHONY: run build install uninstall package windows macos-check test interop lint bench

run: build ## Open the window. Pass arguments as ARGS='--agent demo'.
	./agentdesk $(ARGS)

build:
	@scripts/system-packages.sh build
	go build -o agentdesk .

install: build ## Install the program, its desktop entry, icon and completions under PREFIX (Linux).
	install -D agentdesk "$(DESTDIR)$(PREFIX)/bin/agentdesk"
	install -Dm644 assets/icon.png "$(SHARE)/icons/hicolor/256x256/apps/$(ID).png"
	install -Dm644 assets/icon.svg "$(SHARE)/icons/hicolor/scalable/apps/$(ID).svg"
	mkdir -p "$(SHARE)/applications" "$(SHARE)/bash-completion/completions" "$(SHARE)/zsh/site-functions"
	sed 's|^Exec=.*|Exec="$(PREFIX)/bin/agentdesk"|' assets/$(ID).desktop >"$(SHARE)/applications/$(ID).desktop"
	./agentdesk completion bash >"$(SHARE)/bash-completion/completions/agentdesk"
	./agentdesk completion zsh >"$(SHARE)/zsh/site-functions/_agentdesk"

uninstall:
	rm -f "$(DESTDIR)$(PREFIX)/bin/agentdesk" "$(SHARE)"/icons/hicolor/*/apps/$(ID).* "$(SHARE)/applications/$(ID).desktop" \
		"$(SHARE)/bash-completion/completions/agentdesk" "$(SHARE)/zsh/site-functions/_agentdesk"

# fyne package rewrites FyneApp.toml, so it works on a copy.
package: build $(FYNE) ## Make dist/AgentDesk.tar.xz.
	@scripts/system-packages.sh package
	copy=$$(mktemp -d) && trap 'rm -rf "$$copy"' EXIT && cp -R agentdesk FyneApp.toml go.mod main.go assets "$$copy" && \
		(cd "$$copy" && $(FYNE) package --os linux --executable agentdesk) && mkdir -p dist && mv "$$copy"/*.tar.xz dist/

$(FYNE):
	GOBIN=$(dir $(FYNE)) go install fyne.io/tools/cmd/fyne@$(FYNE_VERSION)

windows: ## Cross-compile dist/agentdesk.exe.
	@scripts/system-packages.sh windows
	GOOS=windows GOARCH=amd64 CGO_ENABLED=1 CC=x86_64-w64-mingw32-gcc go build -o dist/agentdesk.exe .

# The rest needs Apple's C headers, so only a Mac can build it.
macos-check: ## Type-check for macOS the packages that use no C.
	GOOS=darwin GOARCH=arm64 CGO_ENABLED=0 go vet ./agent/... ./approvals/... ./host/... ./storage/...

# The race detector leaves out SQLite and the libraries' loops over bytes and pixels, which are many times
# slower under it. Add no package that uses sync.Map, as SQLite's driver does: the linker would give the whole
# program a copy that the detector cannot see.
UNWATCHED := modernc.org/... encoding/json/internal/jsonwire golang.org/x/image/draw golang.org/x/image/vector
test interop: export GOFLAGS += $(UNWATCHED:%=-gcflags=%=-race=false) -gcflags=modernc.org/sqlite=-race

# Tests against third-party programs belong to interop, also when those are installed.
# Go's cache of results cannot see the program that e2e builds, so it is not used.
test: ## Run the tests with the race detector, those in a real window included.
	@scripts/system-packages.sh test
	AGENTDESK_TOOLS=$(CURDIR)/.tools/none go test -race -count=1 -timeout 20m ./...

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
