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
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
