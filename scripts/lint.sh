#!/usr/bin/env bash
# Checks the format of every C file and lints it and every script. $1 is a configured build folder.
# $2 is how many steps clang's analyzer may take in each function; it has 225,000 by default.
set -euo pipefail

build=$1
analyzer=(-Xclang -analyzer-config -Xclang "max-nodes=${2:-225000}")

files() {
    git ls-files -z --cached --others --exclude-standard -- "$@"
}

files '*.c' '*.h' | xargs -0 clang-format --dry-run -Werror
scripts/check_layers.py .
files run .ci/run '*.sh' | xargs -0 shellcheck --external-sources
files '*.py' | xargs -0 /usr/bin/python3 -m flake8 --max-line-length 100
files 'tests/support/*.py' 'tests/faults/*.py' 'tests/bench/*.py' 'tests/packaging/*.py' \
    'tests/compat/*.py' 'tests/sim/*.py' 'tests/gateway/*.py' 'scripts/*.py' 'examples/*.py' \
    tests/mock/wire.py ':!tests/*/test_*.py' |
    xargs -0 /usr/bin/python3 -m mypy --strict --cache-dir "$build/mypy"

# clang-tidy needs a file's headers, and this example is built only where MariaDB's are found.
compiled=('*.c')
grep -q 'pictures_mysql\.c' "$build/compile_commands.json" ||
    compiled+=(':!examples/pictures_mysql.c')
# clang-tidy counts on stderr the warnings that it hides in system headers.
files "${compiled[@]}" |
    xargs -0 -n 4 -P "$(nproc)" clang-tidy -p "$build" --quiet "${analyzer[@]/#/--extra-arg=}" 2>&1 |
    sed '/^[0-9]* warnings\? generated\.$/d'
