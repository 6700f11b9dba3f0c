version: "2"
run:
  build-tags: [embedagent]
linters:
  default: standard
  enable: [bodyclose, copyloopvar, errorlint, gocritic, misspell, nilerr, nolintlint, revive, rowserrcheck, sqlclosecheck, unconvert, unparam]
  settings:
    misspell:
      ignore-rules: [colour]
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [repro]
