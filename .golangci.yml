version: "2"

run:
  build-tags: [stepped, rivals]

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
    rules:
      # The templates end up in one package, the user's, where only the API is exported. That is linted in the output.
      - path: ^templates/pool/internal/
        linters: [revive]
        text: ^exported|^unexported-return

formatters:
  enable:
    - gofmt
