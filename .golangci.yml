version: "2"
run:
  build-tags: [ci, conformance]
  tests: true
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - intrange
    - misspell
    - nolintlint
    - unconvert
    - usestdlibvars
    - wastedassign
  settings:
    depguard:
      rules:
        browser:
          files: ["**/services/browser/**", "!$test"]
          deny:
            - { pkg: github.com/pagesift/pagesift/services/differ, desc: stages never import one another }
            - { pkg: github.com/pagesift/pagesift/services/filter, desc: stages never import one another }
        differ:
          files: ["**/services/differ/**", "!$test"]
          deny:
            - { pkg: github.com/pagesift/pagesift/services/browser, desc: stages never import one another }
            - { pkg: github.com/pagesift/pagesift/services/filter, desc: stages never import one another }
        filter:
          files: ["**/services/filter/**", "!$test"]
          deny:
            - { pkg: github.com/pagesift/pagesift/services/browser, desc: stages never import one another }
            - { pkg: github.com/pagesift/pagesift/services/differ, desc: stages never import one another }
        gateway:
          files: ["**/gateway/**", "!$test"]
          deny:
            - { pkg: github.com/pagesift/pagesift/services, desc: the gateway reaches the stages over gRPC }
        stages:
          files: ["**/services/**", "!$test"]
          deny:
            - { pkg: github.com/pagesift/pagesift/client, desc: a stage knows no interface }
            - { pkg: github.com/pagesift/pagesift/gateway, desc: a stage knows no interface }
            - { pkg: github.com/pagesift/pagesift/cmd, desc: a stage knows no interface }
            - { pkg: github.com/modelcontextprotocol, desc: a stage knows no interface }
        client:
          files: ["**/client/*.go", "!$test"]
          deny:
            - { pkg: github.com/pagesift/pagesift/services, desc: the client reaches the stages over gRPC }
            - { pkg: github.com/pagesift/pagesift/gateway, desc: the client knows no interface }
            - { pkg: github.com/pagesift/pagesift/cmd, desc: the client knows no interface }
            - { pkg: github.com/modelcontextprotocol, desc: the client knows no interface }
        internal:
          files: ["**/internal/**", "!$test"]
          deny:
            - { pkg: github.com/pagesift/pagesift/services, desc: internal lies beneath all the rest }
            - { pkg: github.com/pagesift/pagesift/client, desc: internal lies beneath all the rest }
            - { pkg: github.com/pagesift/pagesift/gateway, desc: internal lies beneath all the rest }
            - { pkg: github.com/pagesift/pagesift/cmd, desc: internal lies beneath all the rest }
        rod:
          files: ["$all", "!**/services/browser/cdp/*.go"]
          deny:
            - { pkg: github.com/go-rod/rod, desc: only cdp imports rod }
        cdp:
          files: ["**/services/browser/cdp/**", "!$test"]
          list-mode: lax
          allow: [github.com/pagesift/pagesift/services/browser/cdp]
          deny:
            - { pkg: github.com/pagesift/pagesift/services, desc: imports run from session down to cdp }
        actions:
          files: ["**/services/browser/actions/**", "!$test"]
          deny:
            - { pkg: github.com/pagesift/pagesift/services/browser/session, desc: imports run from session down to cdp }
        page:
          files: ["**/services/browser/page/**", "!$test"]
          deny:
            - { pkg: github.com/pagesift/pagesift/services/browser/session, desc: imports run from session down to cdp }
            - { pkg: github.com/pagesift/pagesift/services/browser/actions, desc: imports run from session down to cdp }
        model:
          files: ["**/services/browser/dom/*.go", "**/services/browser/axtree/*.go", "**/services/browser/markdown/*.go", "**/services/browser/history/*.go", "**/services/browser/journal/*.go", "**/services/browser/secrets/*.go", "!$test"]
          deny:
            - { pkg: github.com/pagesift/pagesift/services/browser/cdp, desc: the model of a page needs no browser }
            - { pkg: github.com/pagesift/pagesift/services/browser/engine, desc: the model of a page needs no browser }
            - { pkg: github.com/pagesift/pagesift/services/browser/page, desc: the model of a page needs no browser }
            - { pkg: github.com/pagesift/pagesift/services/browser/actions, desc: the model of a page needs no browser }
            - { pkg: github.com/pagesift/pagesift/services/browser/session, desc: the model of a page needs no browser }
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
