# docker buildx build --platform linux/amd64,linux/arm64 --build-arg VERSION=1.0.0 -t zqagent .
# BuildKit sets BUILDPLATFORM. The classic builder does not, and "linux" means its own processor.
FROM --platform=${BUILDPLATFORM:-linux} golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETARCH
ARG VERSION=devel
RUN GOARCH=$TARGETARCH scripts/rootfs.sh /rootfs "$VERSION"

FROM scratch
ARG VERSION=devel
ARG REVISION=unknown
LABEL org.opencontainers.image.title=zqagent \
      org.opencontainers.image.description="An autonomous DeFi trading agent" \
      org.opencontainers.image.licenses=MIT \
      org.opencontainers.image.version=$VERSION \
      org.opencontainers.image.revision=$REVISION
COPY --from=build /rootfs/root/ /
# Only /data is written, so the root can be read-only. Mount a volume there: it has a live
# agent's backup, the guard's file and the journal of the owner's commands.
COPY --from=build --chown=65532:65532 /rootfs/user/ /
ENV HOME=/data
USER 65532:65532
EXPOSE 8080
HEALTHCHECK --interval=30s --timeout=5s --start-period=30s CMD ["/zqagent", "health"]
ENTRYPOINT ["/zqagent"]
CMD ["run"]
