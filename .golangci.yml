version: "2"

run:
  build-tags: [stepped]

linters:
  default: standard
  enable:
    - errorlint
    - gocritic
    - misspell
    - nolintlint
    - revive
    - unconvert
    - unparam
  exclusions:
    generated: disable # users' linters may read poolgen's output, so ours does
    presets:
      - std-error-handling

formatters:
  enable:
    - gofmt
