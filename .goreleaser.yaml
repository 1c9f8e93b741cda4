version: 2
project_name: pagesift

before:
  hooks: ["go run ./packaging -notices bin/THIRD_PARTY_NOTICES.txt"]

builds:
  - main: ./cmd/pagesift
    env: [CGO_ENABLED=0, GOWORK=off]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X main.version={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files: [LICENSE, README.md, CHANGELOG.md, { src: bin/THIRD_PARTY_NOTICES.txt, strip_parent: true }]

checksum:
  name_template: checksums.txt

release:
  github: { owner: pagesift, name: pagesift }

# CHANGELOG.md is written by hand.
changelog:
  disable: true
