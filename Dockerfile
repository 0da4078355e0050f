# This file needs no BuildKit, which not every runner uses. Without it TARGETARCH is
# empty, and Go builds for the machine that it is on.
FROM golang:1.26-alpine AS build
ARG TARGETARCH
ARG VERSION
WORKDIR /src
COPY . .
# There is no "go mod download" layer: a runner keeps no layers between jobs,
# and it would fetch the tests' modules too.
RUN CGO_ENABLED=0 GOARCH=$TARGETARCH go build -trimpath -o /image/omni-publish \
      -ldflags="-s -w -X github.com/org/omni-publish/pkg/cli.version=$VERSION" . \
 && ln -s omni-publish /image/omni-publish-post \
 && mkdir -p /image/etc/ssl/certs \
 && cp /etc/ssl/certs/ca-certificates.crt /image/etc/ssl/certs/ \
 && mkdir -m 1777 /image/tmp

# No USER: the runner's files are only writable by root.
FROM scratch
COPY --from=build /image/ /
ENTRYPOINT ["/omni-publish"]
