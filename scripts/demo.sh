#!/usr/bin/env bash
# Starts a mock server, runs the worked example or imports a file, and stops the server.
set -euo pipefail

bin=$1
file=${2:-}
scratch=$(mktemp -d)
mock_pid=

clean_up() {
    if [[ $mock_pid ]]; then
        kill "$mock_pid" 2>/dev/null || true
        wait "$mock_pid" || true
    fi
    rm -rf "$scratch"
}
trap clean_up EXIT

start_mock() {
    mkfifo "$scratch/url"
    "$bin/sdbshard-mock" --port 0 "$@" >"$scratch/url" &
    mock_pid=$!
    read -r AWS_ENDPOINT_URL_SIMPLEDB <"$scratch/url"
    export AWS_ENDPOINT_URL_SIMPLEDB AWS_ACCESS_KEY_ID=test AWS_SECRET_ACCESS_KEY=test
    export AWS_EC2_METADATA_DISABLED=true no_proxy=127.0.0.1
    export AWS_CONFIG_FILE=/dev/null AWS_SHARED_CREDENTIALS_FILE=/dev/null
    unset AWS_SESSION_TOKEN AWS_SECURITY_TOKEN AWS_PROFILE AWS_DEFAULT_PROFILE AWS_MAX_ATTEMPTS
    unset AWS_IGNORE_CONFIGURED_ENDPOINT_URLS
}

show_worked_example() {
    start_mock --domain-bytes 4096
    "$bin/users"
}

show_import() {
    local domain_bytes=500000

    start_mock --domain-bytes $domain_bytes --max-domains 10000
    echo "Importing $file into 3 domains of $domain_bytes bytes each."
    "$bin/sdbshard" create demo --domains 3 --capacity $domain_bytes
    "$bin/sdbshard" import demo --print-ids -- "$file" >"$scratch/ids"

    "$bin/sdbshard" export demo >"$scratch/items"
    if ! cmp -s <(sort "$scratch/ids") <(cut -d '"' -f 4 "$scratch/items" | sort); then
        echo "The items read back are not those that were imported." >&2
        return 1
    fi
    echo "Read back $(wc -l <"$scratch/items") items, one for each row."
    if [[ -s $scratch/ids ]]; then
        printf '\nThe last row:\n'
        "$bin/sdbshard" get demo --text "$(tail -n 1 "$scratch/ids")"
    fi
    printf '\nHow the rows spread:\n'
    "$bin/sdbshard" status demo --text
}

if [[ $file ]]; then
    show_import
else
    show_worked_example
fi
