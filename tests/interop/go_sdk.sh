#!/usr/bin/env bash
# Lints and runs go_sdk_test.go, offline, with Debian's AWS SDK. $1 is a folder for Go's cache.
set -euo pipefail
cd "$(dirname "$0")"

export GO111MODULE=off GOPATH=/usr/share/gocode GOCACHE=$1 GOFLAGS='' CGO_ENABLED=0
if ! command -v go >/dev/null || [[ ! -d $GOPATH/src/github.com/aws/aws-sdk-go ]]; then
    echo "Skipped: this needs golang-go and golang-github-aws-aws-sdk-go-dev."
    exit 77
fi

gofmt go_sdk_test.go | diff -u go_sdk_test.go -
go vet go_sdk_test.go
go test -count=1 -v go_sdk_test.go
