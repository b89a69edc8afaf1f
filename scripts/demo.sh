#!/usr/bin/env bash
# Starts a mock server, shows the worked example, an import or the gateway, and stops the server.
set -euo pipefail

bin=$1
file=${2:-}
scratch=$(mktemp -d)
examples=$(cd "$(dirname "$0")/../examples" && pwd)
started=() # the IDs of our servers, the latest first

clean_up() {
    local pid

    rm -f "$scratch/writing"
    for pid in "${started[@]}"; do
        kill "$pid" 2>/dev/null || true
        wait "$pid" || true
    done
    rm -rf "$scratch"
}
trap clean_up EXIT

start_mock() {
    mkfifo "$scratch/url"
    "$bin/sdbshard-mock" --port 0 "$@" >"$scratch/url" &
    started=($! "${started[@]}")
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

start_gateway() {
    printf '[people]\naws_access_key_id = %s\naws_secret_access_key = %s\n' \
        "$AWS_ACCESS_KEY_ID" "$AWS_SECRET_ACCESS_KEY" >"$scratch/keys"
    mkfifo "$scratch/urls"
    "$bin/sdbshard-gateway" --port 0 --admin-port 0 --credentials-file "$scratch/keys" \
        >"$scratch/urls" &
    started=($! "${started[@]}")
    { read -r gateway_url && read -r admin_url; } <"$scratch/urls"
}

people() {
    AWS_DEFAULT_REGION=us-east-1 /usr/bin/python3 "$examples/people.py" "$@"
}

# Prints people from the number $1 on, about 50 a second, until the demo is done with them.
invent_people() {
    local number

    for ((number = $1; number < 100000; number++)); do
        [[ -e $scratch/writing ]] || break
        echo "p$number Person $number"
        sleep 0.02
    done
}

count_added() {
    wc -l <"$scratch/added"
}

# Waits for the program to add 50 more people, for at most a minute.
watch_writer() {
    local wanted=$(($(count_added) + 50)) tries=600

    while (($(count_added) < wanted)); do
        if ! kill -0 "$writer" 2>/dev/null || ((tries-- == 0)); then
            echo "The program has stopped writing." >&2
            return 1
        fi
        sleep 0.1
    done
    echo "It has added $(count_added) people so far."
}

step() {
    printf '\n$ sdbshard %s\n' "$*"
    "$bin/sdbshard" "$@"
    watch_writer
}

show_gateway() {
    local writer

    start_mock
    echo "examples/people.py knows only boto3. It fills the plain domain \"people\"."
    seq 300 | sed 's/.*/p& Person &/' | people "$AWS_ENDPOINT_URL_SIMPLEDB" add >"$scratch/added"
    echo "It has added $(count_added) people so far."

    start_gateway
    printf '\nIt now writes on through the gateway at %s. Watch it at %s\n' \
        "$gateway_url" "$admin_url"
    touch "$scratch/writing"
    invent_people 301 | people "$gateway_url" add >>"$scratch/added" &
    writer=$!
    watch_writer
    step adopt people --hash --from people --lease-ms 2000 --margin-ms 500
    step reshard people --domains 4
    rm "$scratch/writing"
    wait "$writer"

    people "$gateway_url" list >"$scratch/listed"
    if ! cmp -s <(sort "$scratch/added") <(sort "$scratch/listed"); then
        echo "The people read back are not those that were added." >&2
        return 1
    fi
    printf '\nNo write failed, and it read back all %d people. They now live here:\n' \
        "$(wc -l <"$scratch/listed")"
    "$bin/sdbshard" status people --text
}

if [[ $file == gateway ]]; then
    show_gateway
elif [[ $file ]]; then
    show_import
else
    show_worked_example
fi
