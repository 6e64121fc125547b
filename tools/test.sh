#!/usr/bin/env bash
# Installs what is missing, then builds and runs the tests.
#   tools/test.sh [--build-only] [PASS...] [-DCMAKE_OPTION=VALUE...]
# The passes, by default all: release (in build/), sanitize (ASan and UBSan) and fuzz (libFuzzer).
set -euo pipefail
cd "$(dirname "$0")/.."
source tools/packages.sh

passes=() options=() build_only=false
for argument in "$@"; do
    case $argument in
    release | sanitize | fuzz) passes+=("$argument") ;;
    -D*) options+=("$argument") ;;
    --build-only) build_only=true ;;
    *) sed -n '2,4s/^# //p' tools/test.sh >&2 && exit 2 ;;
    esac
done
((${#passes[@]})) || passes=(release sanitize fuzz)
declare -A folders=([release]=build [sanitize]=build-sanitize [fuzz]=build-fuzz)
declare -A settings=([release]="" [sanitize]="-DTETMC_SANITIZE=ON -DTETMC_CUDA=OFF"
    [fuzz]="-DTETMC_FUZZ=ON -DTETMC_CUDA=OFF -DTETMC_MPI=OFF -DTETMC_WERROR=OFF -DCMAKE_C_COMPILER=clang")
declare -A targets=([release]=all [sanitize]=all [fuzz]=fuzzers)

reports=$(mktemp -d)
trap 'wait; rm -rf "$reports"' EXIT

build() {
    # shellcheck disable=SC2086  # The settings are several words.
    configure "${folders[$1]}" --log-level=WARNING -DTETMC_TESTS=ON "${options[@]}" ${settings[$1]} &&
        cmake --build "${folders[$1]}" --target "${targets[$1]}" --parallel "$(nproc)"
}

build_all() {
    local pass
    for pass in "$@"; do stage "$pass build" build "$pass" || return; done
}

run_programs() {
    ctest --test-dir "${folders[$1]}" --label-regex "$2" --parallel "$(nproc)" --timeout 600 --no-tests=error \
        --output-on-failure --output-junit "$reports/$1-$2.xml"
}

# Verbose, so that pytest's own totals and its reasons for skipping show.
run_pytest() {
    PYTEST_ADDOPTS="--junitxml=$reports/$1-pytest.xml ${PYTEST_ADDOPTS:-}" \
        ctest --test-dir "${folders[$1]}" --label-regex pytest --verbose --no-tests=error | sed -uE 's/^[0-9]+: //'
}

install_missing "${build_packages[@]}" "${test_build_packages[@]}"
if $build_only; then
    build_all "${passes[@]}"
    exit
fi

# The later builds fill the gaps that the tests leave on the processors.
build_all "${passes[0]}"
install_missing "${test_run_packages[@]}"
(renice 19 "$BASHPID" && build_all "${passes[@]:1}") >"$reports/builds.log" 2>&1 &
building=$!
status=0
for pass in "${passes[@]}"; do
    if [[ $pass == "${passes[1]:-}" ]]; then
        wait "$building" || { cat "$reports/builds.log" && exit 1; }
        grep '^== ' "$reports/builds.log"
    fi
    if [[ $pass == fuzz ]]; then
        stage "fuzz tests" run_programs fuzz fuzz || status=1
    else
        stage "$pass unit tests" run_programs "$pass" unit || status=1
        stage "$pass end-to-end tests" run_pytest "$pass" || status=1
    fi
done
/usr/bin/python3 tools/count_tests.py "$reports"/*.xml
((status == 0))
