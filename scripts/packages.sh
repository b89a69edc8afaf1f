# shellcheck shell=bash
# The Debian packages that each job needs, and `need`, which installs the missing ones.
# shellcheck disable=SC2034  # the scripts that source this file use the lists

BUILD_PACKAGES=(gcc libc6-dev make cmake pkg-config python3 libcurl4-openssl-dev libssl-dev
    libxml2-dev libmicrohttpd-dev libgnutls28-dev libsqlite3-dev libjansson-dev libcsv-dev
    libcmocka-dev)
TEST_PACKAGES=(python3-boto3 ieee-data openssl libuv1-dev g++ jq)
# The -core packages are MariaDB's programs without the system service.
SLOW_TEST_PACKAGES=(golang-go golang-github-aws-aws-sdk-go-dev libmariadb-dev mariadb-server-core
    mariadb-client-core clang dpkg-dev file git abigail-tools chromium)
FUZZ_PACKAGES=(clang libclang-rt-dev)
BENCH_PACKAGES=(time python3-boto3 golang-go golang-github-aws-aws-sdk-go-dev)
LINT_PACKAGES=(git clang-format clang-tidy shellcheck flake8 mypy libmariadb-dev libuv1-dev)

is_installed() {
    # A package may also be provided by another, as pkg-config is by pkgconf.
    dpkg-query -W -f '${db:Status-Status} ,${Package},${Provides},\n' |
        grep -E "^installed .*, ?${1//+/\\+}( \(.*\))?," >/dev/null
}

need() {
    local package missing=() as_root=()

    if ! command -v dpkg-query >/dev/null || ! command -v apt-get >/dev/null; then
        echo "This is not Debian or Ubuntu. Make sure you have your system's form of: $*" >&2
        return
    fi
    for package in "$@"; do
        is_installed "$package" || missing+=("$package")
    done
    ((${#missing[@]} > 0)) || return 0

    if ((EUID != 0)); then
        if ! command -v sudo >/dev/null; then
            echo "There is no sudo. As root, run: apt-get install ${missing[*]}" >&2
            return 1
        fi
        as_root=(sudo)
    fi
    echo "Installing ${missing[*]}" >&2
    "${as_root[@]}" apt-get update -qq >&2
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}

# unpack FOLDER PROGRAM PACKAGE... puts a program on the PATH without installing its package, which
# would start a system service. It unpacks the first of the packages that this release has.
unpack() {
    local folder=$1/$2 program=$2 package

    export PATH=$PATH:/usr/sbin:$folder/usr/bin:$folder/usr/sbin
    ! command -v "$program" >/dev/null || return 0
    if ! command -v apt-get >/dev/null; then
        echo "This is not Debian or Ubuntu. Make sure you have $program on your PATH." >&2
        return
    fi
    mkdir -p "$folder"
    for package in "${@:3}"; do
        if (cd "$folder" && apt-get download -qq "$package" 2>download.log); then
            echo "Unpacking $package into $folder" >&2
            dpkg-deb --extract "$folder/$package"_*.deb "$folder"
            rm "$folder/$package"_*.deb
            ! command -v "$program" >/dev/null || return 0
        fi
    done
    cat "$folder/download.log" >&2
    echo "Cannot get $program. Run apt-get update, or put $program on your PATH." >&2
    return 1
}
