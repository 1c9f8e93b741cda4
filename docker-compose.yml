# PAGESIFT_AUTH_TOKEN=... docker compose up --build --scale filter=3
# MCP is then at http://127.0.0.1:8931/mcp. See docs/deployment.md.
name: pagesift

x-service: &service
  build:
    context: .
    target: pagesift
  environment:
    PAGESIFT_AUTH_TOKEN: ${PAGESIFT_AUTH_TOKEN:?set PAGESIFT_AUTH_TOKEN to a long random string}
  init: true
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: [no-new-privileges:true]
  restart: unless-stopped
  stop_grace_period: 15s

x-health: &health
  interval: 5s
  timeout: 5s
  retries: 3

# Each stage is published on a free loopback port, so that any of them can be scaled: docker compose port filter 50053
services:
  browser:
    <<: *service
    build:
      context: .
      target: browser
    # Chromium's sandbox needs privileges that this container drops.
    command: [serve, browser, --listen, "0.0.0.0:50051", --headless, --no-sandbox, --max-sessions, "20"]
    # With less than 3.8 GB of /dev/shm, Debian's Chromium keeps its shared memory in /tmp, which counts here.
    mem_limit: 4g
    ports: ["127.0.0.1::50051"]
    healthcheck:
      <<: *health
      test: [CMD, pagesift, health, "127.0.0.1:50051"]

  differ:
    <<: *service
    command: [serve, differ, --listen, "0.0.0.0:50052", --browser-addr, "browser:50051"]
    ports: ["127.0.0.1::50052"]
    depends_on:
      browser: {condition: service_healthy}
    healthcheck:
      <<: *health
      test: [CMD, pagesift, health, "127.0.0.1:50052"]

  filter:
    <<: *service
    command: [serve, filter, --listen, "0.0.0.0:50053", --differ-addr, "differ:50052"]
    mem_limit: 2g
    ports: ["127.0.0.1::50053"]
    depends_on:
      differ: {condition: service_healthy}
    healthcheck:
      <<: *health
      test: [CMD, pagesift, health, "127.0.0.1:50053"]

  gateway:
    <<: *service
    command: [--host, 0.0.0.0, --port, "8931", --browser-addr, "browser:50051", --filter-addr, "filter:50053", --output-dir, /files]
    volumes: ["files:/files"]
    ports: ["127.0.0.1:8931:8931"]
    depends_on:
      filter: {condition: service_healthy}
    healthcheck:
      <<: *health
      test: [CMD, pagesift, health, "http://127.0.0.1:8931"]

# Downloads, saved outputs and files to upload: docker compose cp gateway:/files .
volumes:
  files:
