# Builds a release into dist/, and publishes nothing:
#
#   VERSION=3.0.0 goreleaser release --snapshot --clean
version: 2
project_name: hongbao

snapshot:
  version_template: '{{ envOrDefault "VERSION" (printf "%s-dev.%s" .Version .ShortCommit) }}'

before:
  hooks: [deploy/licenses.sh THIRD-PARTY-LICENSES.txt]

builds:
  - targets: [linux_amd64, linux_arm64, darwin_amd64, darwin_arm64, windows_amd64]
    env: [CGO_ENABLED=0]
    flags: [-trimpath, -race=false] # whatever GOFLAGS says
    ldflags: ["-s -w -X hongbao/internal/cli.release={{ .Version }}"]

archives:
  - wrap_in_directory: true
    format_overrides:
      - { goos: windows, formats: [zip] }
    files:
      - LICENSE
      - THIRD-PARTY-LICENSES.txt
      - README*.md
      - CHANGELOG.md
      - schema.graphqls
      - docs
      - deploy/alerts.yml

nfpms:
  - formats: [deb]
    file_name_template: "{{ .ConventionalFileName }}"
    maintainer: The Hongbao authors
    license: MIT
    section: net
    description: |-
      red-packet GraphQL server
      Serves red packets for chats, rains and flash sales, and commits each
      acknowledged grab to Postgres or to an embedded SQLite database.
    dependencies: [ca-certificates, systemd]
    suggests: [postgresql, redis-server]
    umask: 0o022
    # /var/lib/hongbao is left out, so that dpkg never removes it. The unit makes it.
    contents:
      - { src: deploy/debian/hongbao.service, dst: /usr/lib/systemd/system/hongbao.service }
      - { src: deploy/debian/hongbao.sysusers, dst: /usr/lib/sysusers.d/hongbao.conf }
      - { src: deploy/debian/hongbao.env, dst: /etc/hongbao/hongbao.env, type: config, file_info: { mode: 0o600 } }
      - { src: deploy/debian/hongbao-admin, dst: /usr/sbin/hongbao-admin, file_info: { mode: 0o755 } }
      - { src: LICENSE, dst: /usr/share/doc/hongbao/copyright }
      - { src: THIRD-PARTY-LICENSES.txt, dst: /usr/share/doc/hongbao/ }
      - { src: README*.md, dst: /usr/share/doc/hongbao/ }
      - { src: CHANGELOG.md, dst: /usr/share/doc/hongbao/ }
      - { src: schema.graphqls, dst: /usr/share/doc/hongbao/ }
      - { src: docs, dst: /usr/share/doc/hongbao/docs, type: tree }
      - { src: deploy/alerts.yml, dst: /usr/share/doc/hongbao/deploy/ }
    scripts:
      postinstall: deploy/debian/postinst
      preremove: deploy/debian/prerm
      postremove: deploy/debian/postrm

checksum:
  name_template: SHA256SUMS

changelog:
  disable: true

release:
  disable: true
