FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG VERSION
RUN CGO_ENABLED=0 go build -trimpath -ldflags "-X hongbao/internal/cli.release=$VERSION" -o /out/hongbao . && mkdir -m 700 /out/data

FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /out/hongbao /hongbao
COPY --from=build --chown=65532:65532 /out/data /data
USER 65532:65532
# SQLite sorts large audits and exports in temporary files.
ENV HONGBAO_LISTEN=0.0.0.0:8080 HONGBAO_DATA_DIR=/data SQLITE_TMPDIR=/data
VOLUME /data
EXPOSE 8080
ENTRYPOINT ["/hongbao"]
