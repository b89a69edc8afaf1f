#!/usr/bin/env bash
# Runs all the fuzz targets of the build folder $1 at once, for $2 seconds.
set -euo pipefail

build=$1
seconds=$2
seeds=$(cd "$(dirname "$0")/../tests/fuzz/seeds" && pwd)

# Some targets open a client for their mock, which must not read your AWS settings.
unset "${!AWS_@}"
export AWS_CONFIG_FILE=/dev/null AWS_SHARED_CREDENTIALS_FILE=/dev/null AWS_EC2_METADATA_DISABLED=true

# What a run learns stays in its corpus folder, for the next to start from.
fuzz() {
    local work=$build/fuzz/$1

    mkdir -p "$work/corpus"
    if nice -n 19 "$build/bin/fuzz_$1" -max_total_time="$seconds" -timeout=120 \
        -print_final_stats=1 -artifact_prefix="$work/" "$work/corpus" "$seeds/$1" 2>"$work/log"; then
        echo "$1: $(sed -n 's/^stat::number_of_executed_units: *//p' "$work/log") inputs passed"
    else
        tail -n 60 "$work/log" >&2
        echo "$1: FAILED; see $work/log" >&2
        return 1
    fi
}

jobs=()
for folder in "$seeds"/*; do
    fuzz "${folder##*/}" &
    jobs+=($!)
done
status=0
for job in "${jobs[@]}"; do
    wait "$job" || status=1
done
exit "$status"
