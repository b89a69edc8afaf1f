#!/usr/bin/env bash
# CI's share of the simulator: about a minute on two cores. $1 is an optimised build folder, and $2
# one with sanitizers.
set -euo pipefail

fast=$1/bin/sdbshard-sim
sanitized=$2/bin/sdbshard-sim

"$fast" 1 350

for scenario in fleet split catalog-outage early-drop lost-replies; do
    echo "$scenario:"
    "$fast" "$scenario"
done

for scenario in adoption combining updates indexes; do
    echo "$scenario:"
    "$fast" "$scenario" 1 10
done

(cd "$1" && ctest --output-on-failure --no-tests=error -R '^bench\.trouble$')

# The last line ends in the digest, which must not depend on the build.
expected=$("$fast" 1 6)
found=$("$sanitized" 1 6) || true
if [[ $found != "$expected" ]]; then
    printf 'With sanitizers, the same seeds give:\n%s\nand not:\n%s\n' "$found" "$expected" >&2
    exit 1
fi
