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
VERSION := $(shell sed -n 's/^Version = "\(.*\)"/\1/p' FyneApp.toml)
DEB = dist/agentdesk_$(VERSION)_$(shell dpkg --print-architecture).deb
ZIP := dist/AgentDesk-$(VERSION)-windows-amd64.zip
export SOURCE_DATE_EPOCH ?= $(shell git log -1 --format=%ct 2>/dev/null || date +%s)

.PHONY: run build install uninstall package archive deb zip windows macos-check check test test-deb test-wine interop stress lint bench

run: build ## Open the window. Pass arguments as ARGS='--agent demo'.
	./agentdesk $(ARGS)

build:
	@scripts/system-packages.sh build
	go build -o agentdesk .

install: build ## Install the program, its desktop entry, icon, manual page and completions under PREFIX (Linux).
	install -D agentdesk "$(DESTDIR)$(PREFIX)/bin/agentdesk"
	install -Dm644 assets/icon.png "$(SHARE)/icons/hicolor/256x256/apps/$(ID).png"
	install -Dm644 assets/icon.svg "$(SHARE)/icons/hicolor/scalable/apps/$(ID).svg"
	install -Dm644 assets/$(ID).metainfo.xml "$(SHARE)/metainfo/$(ID).metainfo.xml"
	cd "$(SHARE)" && mkdir -p applications man/man1 bash-completion/completions zsh/site-functions fish/vendor_completions.d
	sed 's|^Exec=.*|Exec="$(PREFIX)/bin/agentdesk"|' assets/$(ID).desktop >"$(SHARE)/applications/$(ID).desktop"
	go run ./scripts/manpage $(VERSION) $$(date -u -d @$(SOURCE_DATE_EPOCH) +%F) >"$(SHARE)/man/man1/agentdesk.1"
	./agentdesk completion bash >"$(SHARE)/bash-completion/completions/agentdesk"
	./agentdesk completion zsh >"$(SHARE)/zsh/site-functions/_agentdesk"
	./agentdesk completion fish >"$(SHARE)/fish/vendor_completions.d/agentdesk.fish"

uninstall:
	rm -f "$(DESTDIR)$(PREFIX)/bin/agentdesk" "$(SHARE)"/icons/hicolor/*/apps/$(ID).* "$(SHARE)/applications/$(ID).desktop" \
		"$(SHARE)/metainfo/$(ID).metainfo.xml" "$(SHARE)/man/man1/agentdesk.1" "$(SHARE)/bash-completion/completions/agentdesk" \
		"$(SHARE)/zsh/site-functions/_agentdesk" "$(SHARE)/fish/vendor_completions.d/agentdesk.fish"

# A Debian package takes its dependencies from the system that it is built on.
package: archive $(if $(wildcard /etc/debian_version),deb) zip ## Make all three below in dist/.

# fyne package rewrites FyneApp.toml, so it works on a copy. It leaves out the licences, so its archive is made again.
archive: build $(FYNE) ## Make dist/AgentDesk.tar.xz, for any Linux.
	@scripts/system-packages.sh package
	copy=$$(mktemp -d) && trap 'rm -rf "$$copy"' EXIT && cp -R agentdesk FyneApp.toml go.mod main.go assets "$$copy" && \
		(cd "$$copy" && XZ_OPT=-0 $(FYNE) package --os linux --executable agentdesk && mkdir out && tar -xf *.tar.xz -C out) && \
		top=$$(dirname "$$(find "$$copy/out" -name Makefile)") && cp LICENSE "$$top" && scripts/licences.sh agentdesk >"$$top/LICENSES.txt" && \
		mkdir -p dist && cd "$$copy/out" && XZ_OPT=-T0 tar -Jcf "$(CURDIR)/dist/AgentDesk.tar.xz" *

$(FYNE):
	GOBIN=$(dir $(FYNE)) go install fyne.io/tools/cmd/fyne@$(FYNE_VERSION)

deb: build ## Make the package for Debian and Ubuntu.
	@scripts/system-packages.sh deb
	root=$$(mktemp -d) && trap 'rm -rf "$$root"' EXIT && mkdir -p dist && \
		$(MAKE) --no-print-directory --old-file=build install DESTDIR="$$root" PREFIX=/usr && scripts/package-deb.sh "$$root" $(VERSION) $(DEB)

zip: windows ## Make the ZIP for Windows.
	top=$$(mktemp -d) && trap 'rm -rf "$$top"' EXIT && mkdir "$$top/AgentDesk" && rm -f $(ZIP) && \
		cp -R dist/agentdesk.exe dist/agentdesk.com README.md CHANGELOG.md LICENSE docs "$$top/AgentDesk" && \
		scripts/licences.sh dist/agentdesk.exe >"$$top/AgentDesk/LICENSES.txt" && cd "$$top" && zip -qrX "$(CURDIR)/$(ZIP)" AgentDesk

# cli/console_windows.go says why there are two. Go would not see that the resources have changed, so both go first.
windows: export GOOS = windows
windows: export GOARCH = amd64
windows: export CGO_ENABLED = 1
windows: export CC = x86_64-w64-mingw32-gcc
windows: ## Cross-compile dist/agentdesk.exe for the window, and dist/agentdesk.com for terminals.
	@scripts/system-packages.sh windows
	mkdir -p dist && rm -f dist/agentdesk.exe dist/agentdesk.com
	x86_64-w64-mingw32-windres -I assets/windows -D VERSION=$(VERSION) -D NUMBERS=$$(echo $(VERSION).0 | tr . ,) assets/windows/agentdesk.rc dist/resources.o
	go build -ldflags '-s -extldflags dist/resources.o -H windowsgui' -o dist/agentdesk.exe .
	go build -ldflags '-s -extldflags dist/resources.o' -o dist/agentdesk.com .
	rm dist/resources.o

test-deb: deb ## Install the package in a bare Debian root, and chat, approve, quit and resume there. Needs root.
	@scripts/system-packages.sh test
	@scripts/system-packages.sh debootstrap
	scripts/test-deb.sh $(DEB)

test-wine: zip ## The same with the ZIP under Wine, and its commands and batch files too.
	@scripts/system-packages.sh test
	@scripts/system-packages.sh wine
	scripts/test-wine.sh $(ZIP)

# The rest needs Apple's C headers, so only a Mac can build it.
macos-check: ## Type-check for macOS the packages that use no C.
	GOOS=darwin GOARCH=arm64 CGO_ENABLED=0 go vet ./agent/... ./approvals/... ./host/... ./storage/...

# The race detector leaves out SQLite and the libraries' loops over bytes and pixels, which are many times
# slower under it. Add no package that uses sync.Map, as SQLite's driver does: the linker would give the whole
# program a copy that the detector cannot see.
UNWATCHED := modernc.org/... encoding/json/internal/jsonwire encoding/json/jsontext encoding/base64 compress/flate \
	regexp/... unicode/... github.com/rivo/uniseg github.com/wlynxg/chardet/... github.com/godbus/dbus/v5 \
	image/... golang.org/x/image/... github.com/srwiley/rasterx github.com/go-text/typesetting/font/opentype/...
# With -trimpath, a new checkout finds what another has compiled and linked.
test interop: export GOFLAGS += -trimpath $(UNWATCHED:%=-gcflags=%=-race=false) -gcflags=modernc.org/sqlite=-race
# Otherwise those packages would allocate without telling the detector, which then reports races in reused memory.
test interop: export GOEXPERIMENT = nosizespecializedmalloc

check test interop: export GOFLAGS += -toolexec=$(CURDIR)/scripts/keep-links.sh
check: export AGENTDESK_LINKED = $(TOOLS)/linked/check
test interop: export AGENTDESK_LINKED = $(TOOLS)/linked/test

# Some tests mostly wait, so one package more runs than there are cores. Tests against third-party programs
# belong to interop, also when those are installed, and vet belongs to lint.
GO_TEST = AGENTDESK_TOOLS="$(CURDIR)/.tools/none" go test -vet=off -p $$(($$(getconf _NPROCESSORS_ONLN) + 1))

check: ## For daily work: no race detector, real window, sound or long test, and only what has changed since it passed.
	@scripts/system-packages.sh build
	$(GO_TEST) -short $$(go list ./... | grep -v -e /e2e -e /interop)

# The longest packages go first. Go's cache of results cannot see the program that e2e builds, so it is not used.
# Without the setting in GORACE, every process would sleep for a second as it ends.
test: ## Run the tests with the race detector, those in a real window included.
	@scripts/system-packages.sh test
	GORACE=atexit_sleep_ms=0 $(GO_TEST) -race -count=1 -timeout 20m ./e2e ./voice/... ./host ./storage ./cli ./...

interop: ## Install third-party agents and servers, and test against them. Pick one with PEER=opencode.
	@scripts/system-packages.sh test
	@mkdir -p "$(TOOLS)"
	scripts/interop.sh $(or $(PEER),all)

stress: build ## Run the long trials, and each fuzzer for FUZZTIME. It takes hours; pick some with ONLY=Kills or ONLY=FuzzParse.
	@scripts/system-packages.sh stress
	go test -v -count=1 -timeout 4h -run '$(or $(ONLY),.)' ./e2e/stress -stress -program $(CURDIR)/agentdesk
	AGENTDESK_ALL_ROUNDS=1 go test -count=1 -timeout 1h -run '$(or $(ONLY),.)' $$(grep -rl --include '*_test.go' 'agenttest.Rounds(' . | xargs dirname | sort -u)
	grep -ro --include '*_test.go' '^func Fuzz[A-Za-z]*' . | grep -E ':func .*($(or $(ONLY),.))' | while IFS=': ' read -r file _ name; do \
		go test -run '^$$' -fuzz "^$$name$$" -fuzztime $(or $(FUZZTIME),10m) -fuzzminimizetime 10x "$${file%/*}" || exit; done

lint: $(LINT)
	@scripts/system-packages.sh build
	go vet ./...
	$(LINT) run ./...

$(LINT):
	GOBIN=$(dir $(LINT)) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(LINT_VERSION)

bench: ## Run the benchmarks. Pick some with BENCH=Token.
	@scripts/system-packages.sh test
	go test -p 1 -run '^$$' -bench '$(or $(BENCH),.)' -benchmem -timeout 60m ./...
