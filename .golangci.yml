version: "2"
run:
  timeout: 25m
linters:
  default: standard
  enable:
    - bodyclose
    - errorlint
    - misspell
    - nilerr
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - wastedassign
  settings:
    errcheck:
      # A report that cannot reach its terminal has nowhere to say so.
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
  exclusions:
    presets: [std-error-handling]
    paths: [node_modules]
formatters:
  enable: [gofmt]
  exclusions:
    paths: [node_modules]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
