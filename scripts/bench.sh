#!/usr/bin/env bash
# Runs benchmarks: bench.sh FOLDER_OF_PROGRAMS [PART]. docs/performance.md explains each part.
set -euo pipefail

tests=$(cd "$(dirname "$0")/../tests" && pwd)
bin=$1

# Keep the caller's AWS settings and proxies away from every client.
unset "${!AWS_@}"
export AWS_ACCESS_KEY_ID=test AWS_SECRET_ACCESS_KEY=test AWS_EC2_METADATA_DISABLED=true \
    AWS_CONFIG_FILE=/dev/null AWS_SHARED_CREDENTIALS_FILE=/dev/null no_proxy=127.0.0.1 \
    SDBS_BIN_DIR=$bin PYTHONPATH=$tests/support PYTHONDONTWRITEBYTECODE=1 PYTHONUNBUFFERED=1

build_go_client() {
    GO111MODULE=off GOPATH=/usr/share/gocode GOCACHE=$bin/../go-cache GOFLAGS='' CGO_ENABLED=0 \
        go build -o "$bin/client_go" "$tests/bench/client_go.go"
}

run_part() {
    case $1 in
    scaling) /usr/bin/python3 "$tests/bench/scaling.py" ;;
    cpu)
        build_go_client
        /usr/bin/python3 "$tests/bench/cpu.py"
        ;;
    inflight) /usr/bin/python3 "$tests/bench/inflight.py" ;;
    split) /usr/bin/python3 "$tests/bench/split.py" ;;
    reshard) /usr/bin/python3 "$tests/bench/reshard.py" ;;
    queries) "$bin/query_latency" ;;
    transfers) /usr/bin/python3 "$tests/bench/transfers.py" ;;
    trouble) /usr/bin/python3 "$tests/bench/trouble.py" ;;
    gateway) /usr/bin/python3 "$tests/bench/gateway.py" ;;
    mock) "$bin/mock_bench" "$bin/sdbshard-mock" ;;
    *)
        echo "There is no benchmark \"$1\"; ./run help lists them." >&2
        return 2
        ;;
    esac
}

for part in ${2:-scaling cpu inflight queries transfers split reshard trouble gateway mock}; do
    run_part "$part"
done
