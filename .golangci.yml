version: "2"
run:
  allow-serial-runners: true
linters:
  default: standard
  enable: [bodyclose, copyloopvar, depguard, errorlint, gocritic, gocyclo, misspell, nilerr, nolintlint, revive, rowserrcheck, unconvert, unparam, usetesting, wastedassign]
  settings:
    gocyclo:
      min-complexity: 16
    misspell:
      locale: ""
    staticcheck:
      # Errors reach people as they are, so they may start with a name and end a sentence.
      checks: [all, -ST1005, -QF1008]
    revive:
      rules:
        - name: exported
        - name: package-comments
        - name: context-as-argument
        - name: indent-error-flow
        - name: receiver-naming
        - name: unused-parameter
        - name: var-naming
    depguard:
      rules:
        fyne:
          files: ["!**/gui/**", "!${base-path}/main.go"]
          deny:
            - pkg: fyne.io
              desc: only gui and main.go import Fyne
        markdown:
          files: ["!${base-path}/agent/markdown/**"]
          deny: [{pkg: github.com/yuin/goldmark, desc: agent/markdown is the one Markdown parser}]
        # The layers of docs/architecture.md. Tests may set up any of them.
        approvals:
          list-mode: lax
          files: ["${base-path}/approvals/**", "!$test"]
          allow: [agentdesk/approvals]
          deny: [{pkg: agentdesk/, desc: approvals imports nothing else of ours}]
        agent:
          list-mode: lax
          files: ["${base-path}/agent/**", "!$test"]
          allow: [agentdesk/agent, agentdesk/approvals, agentdesk/assets]
          deny: [{pkg: agentdesk/, desc: agent imports only approvals and assets}]
        tex:
          list-mode: lax
          files: ["${base-path}/agent/tex/**", "!$test"]
          allow: [agentdesk/assets]
          deny: [{pkg: agentdesk/, desc: tex imports only its font}]
        storage:
          list-mode: lax
          files: ["${base-path}/storage/**", "!$test"]
          allow: [agentdesk/storage, agentdesk/agent, agentdesk/approvals]
          deny: [{pkg: agentdesk/, desc: storage imports only agent and approvals}]
        voice:
          files: ["${base-path}/voice/**", "!$test"]
          deny: [{pkg: agentdesk/host, desc: voice is below host}]
        workspace:
          list-mode: lax
          files: ["${base-path}/workspace/**", "!$test"]
          allow: [agentdesk/workspace, agentdesk/storage, agentdesk/agent, agentdesk/approvals]
          deny: [{pkg: agentdesk/, desc: workspace is below host and beside voice}]
        below-the-faces:
          files: ["${base-path}/host/**", "${base-path}/voice/**", "!$test"]
          deny: [{pkg: agentdesk/gui, desc: only main.go imports a face}, {pkg: agentdesk/cli, desc: only main.go imports a face}]
        gui:
          files: ["${base-path}/gui/**", "!$test"]
          deny: [{pkg: agentdesk/cli, desc: only main.go imports a face}, {pkg: agentdesk/host, desc: the window knows the host only through the controller}]
        cli:
          files: ["${base-path}/cli/**", "!$test"]
          deny: [{pkg: agentdesk/gui, desc: only main.go imports a face}]
        store:
          files: ["!${base-path}/host/*.go", "!${base-path}/host/hosttest/**", "!${base-path}/storage/**", "!$test"]
          deny: [{pkg: agentdesk/storage$, desc: only the host opens the store}]
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
