# Bash completion for sdbshard. It sends no request, so it does not offer the names of tables.
# shellcheck shell=bash

# Prints a command's flags, and then the global ones. One that takes a value ends in "=".
_sdbshard_flags() {
    local shape="--own-ids --random-ids --locations= --capacity= --lease-ms= --margin-ms="
    local export="--format= --no-formula-guard --id-column= --codec="
    local where="--where= --arg= --yes --recheck --guard= --print-ids --dry-run"

    case $1 in
    create) echo "$shape --domains= --requests-per-hour= --writes-per-second= --hash --hash-by=
                  --if-absent" ;;
    adopt) echo "$shape --active= --next-number= --hash --from= --dry-run" ;;
    recover) echo "$shape --active= --next-number= --hash --hash-by= --from= --ignore= --allow-gaps
                   --dry-run" ;;
    insert) echo "--id= --codec=" ;;
    get) echo "--codec=" ;;
    put) echo "$where --add --if= --if-absent= --if-exists --codec=" ;;
    delete) echo "$where --if= --if-absent= --attributes --codec=" ;;
    increment) echo "--if-exists --encoded" ;;
    index) echo "--drop --domains= --dry-run" ;;
    select | explain) echo "--page-size= --cursor= --single-valued --codec=" ;;
    import) echo "--print-ids --id-column= --keep-ids --format= --encoding= --skip-lines=
                  --delimiter= --no-quotes --ragged --number-columns --columns= --exported --literal
                  --name-as= --keep-going --codec=" ;;
    export) echo "$export" ;;
    domain) echo "$export --add --item= --yes --dry-run --force" ;;
    status) echo "--check" ;;
    restore) echo "--domains= --resume --no-locations" ;;
    verify) echo "--repair --dry-run" ;;
    split) echo "--to= --replay-ms= --abort --dry-run" ;;
    reshard) echo "--domains= --to= --replay-ms= --dry-run" ;;
    merge | move) echo "--to= --replay-ms= --dry-run" ;;
    maintain) echo "--split-tags --merge --watch --dry-run" ;;
    check) echo "--locations=" ;;
    set) echo "--capacity= --lease-ms= --margin-ms= --auto-grow=" ;;
    drop) echo "--yes --keep-domains" ;;
    esac
    echo "--endpoint= --region= --profile= --catalog= --timeout-ms= --no-hedging" \
        "--instance-role --verbose --stats --json --text --help --version"
}

# Prints the usual values of a command's flag.
_sdbshard_values() {
    case "$1 $2" in
    "import --format") echo "csv tsv jsonl" ;;
    "export --format" | "domain --format") echo "csv jsonl dynamodb" ;;
    "import --encoding") echo "UTF-16 WINDOWS-1252 ISO-8859-1 MACINTOSH SHIFT_JIS GB18030" ;;
    "import --delimiter") echo "tab" ;;
    esac
}

_sdbshard() {
    local commands="create insert get put delete increment decode locate select explain index
                    import export backup restore status tables grow rotate split reshard merge
                    move maintain verify check set adopt recover drop domain"
    local current=${COMP_WORDS[COMP_CWORD]} command="" awaiting="" choices="" operands=0 word

    # Bash cuts words at "=" and ":", so those and what follows them are no words of their own.
    local joined=""
    for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
        if [[ $word == [=:] ]]; then
            joined=yes
        elif [[ $awaiting || $joined ]]; then
            awaiting="" joined=""
        elif [[ $word == --* ]]; then
            [[ " $(_sdbshard_flags "$command")" == *[[:space:]]"$word="* ]] && awaiting=$word
        elif [[ $command ]]; then
            operands=$((operands + 1))
        elif [[ $word != help ]]; then
            command=$word
        fi
    done

    if [[ $awaiting ]]; then
        choices=$(_sdbshard_values "$command" "$awaiting")
        current=${current#=}
    elif [[ $current == -* ]]; then
        choices=$(_sdbshard_flags "$command")
    elif [[ ! $command ]]; then
        choices=$commands
    elif [[ $command == domain && $operands == 0 ]]; then
        choices="list create delete metadata get put select export"
    elif [[ ($command == import && $operands -ge 1) || ($command == restore && $operands == 1) ]]; then
        compopt -o filenames 2>/dev/null
        mapfile -t COMPREPLY < <(compgen -f -- "$current")
        return
    fi
    mapfile -t COMPREPLY < <(compgen -W "${choices//=/}" -- "$current")
}

complete -F _sdbshard sdbshard
