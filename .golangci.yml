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
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
