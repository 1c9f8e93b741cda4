# Two images from one binary: "browser" has Chromium, and "pagesift" runs the differ, the filter or the gateway.
FROM golang:1.26-trixie AS build
WORKDIR /src
ENV CGO_ENABLED=0 GOWORK=off
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN go build -trimpath -ldflags="-s -w" -o /out/pagesift ./cmd/pagesift && mkdir /out/files
RUN go run ./packaging -notices /out/THIRD_PARTY_NOTICES.txt

FROM debian:trixie-slim AS browser
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates chromium fonts-liberation fonts-noto-cjk fonts-noto-color-emoji \
    && rm -rf /var/lib/apt/lists/*
COPY --from=build /out/pagesift /usr/local/bin/pagesift
COPY --from=build /src/LICENSE /out/THIRD_PARTY_NOTICES.txt /licenses/
ENV HOME=/tmp
USER 65532:65532
WORKDIR /tmp
ENTRYPOINT ["pagesift"]

FROM gcr.io/distroless/static-debian13:nonroot AS pagesift
COPY --from=build /out/pagesift /usr/local/bin/pagesift
COPY --from=build /src/LICENSE /out/THIRD_PARTY_NOTICES.txt /licenses/
# A new volume takes its owner from the folder that it covers.
COPY --from=build --chown=65532:65532 /out/files /files
USER 65532:65532
WORKDIR /files
ENTRYPOINT ["pagesift"]
