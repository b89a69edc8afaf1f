#!/bin/sh
# Builds and runs the mock's benchmark: scripts/bench_mock.sh [rates | growth]
set -eu
cd "$(dirname "$0")/.."

cmake -B build >/dev/null
cmake --build build --target mock_bench >/dev/null
exec build/bin/mock_bench build/bin/sdbshard-mock "$@"
