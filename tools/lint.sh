#!/usr/bin/env bash
# Checks the format and style of the given files or folders, or of the whole project, and its layers.
#   tools/lint.sh [--fix] [PATH...]        --fix first applies the formatters
set -euo pipefail
root=$(realpath "$(dirname "$0")/..")
fix=false
if [[ ${1:-} == --fix ]]; then fix=true && shift; fi
paths=()
for path in "$@"; do paths+=("$(realpath -e "$path")"); done
cd "$root"
source tools/packages.sh
install_missing "${build_packages[@]}" "${test_build_packages[@]}" "${lint_packages[@]}"

# Debian 12 has no ruff, so the Python linters live in an environment of their own.
use_python_tools linters ruff==0.17.8 mypy==2.5.0

status=0
# check PATTERN COMMAND...: runs the command on the chosen files whose paths match the Perl pattern.
check() {
    local pattern=$1 files
    shift
    mapfile -t files < <(git ls-files --cached --others --exclude-standard -- "${paths[@]}" |
        grep -v '^tests/stored/release-' | grep -P "$pattern")
    ((${#files[@]} == 0)) || "$@" "${files[@]}" || status=1
}

# shellcheck disable=SC2317  # Called through `check`.
tidy() {
    configure build-lint -DTETMC_CUDA=OFF --log-level=WARNING >/dev/null
    printf '%s\n' "$@" | xargs -d '\n' -n 4 -P "$(nproc)" clang-tidy -p build-lint --quiet \
        --extra-arg=-Wno-unknown-warning-option --extra-arg=-fno-caret-diagnostics \
        --extra-arg=-Xclang --extra-arg=-analyzer-config --extra-arg=-Xclang --extra-arg=max-nodes=10000
}

if $fix; then
    check '\.(c|h|cu|cuh)$' clang-format -i
    check '\.py$' "$python_tools/ruff" check --quiet --fix-only
    check '\.py$' "$python_tools/ruff" format --quiet
fi
check '\.(c|h|cu|cuh)$' clang-format --dry-run --Werror
check '\.(sh|bash)$|^\.ci/run$' shellcheck --external-sources
check '\.py$' "$python_tools/ruff" check --quiet
check '\.py$' "$python_tools/ruff" format --quiet --check
check '^(?!tests/).*\.py$' "$python_tools/mypy" --no-error-summary
check '\.c$' tidy
# The layers are a matter of the whole tree, so they are checked whatever the paths.
/usr/bin/python3 tools/check_layers.py || status=1
if ((status)); then echo "lint: failed; tools/lint.sh --fix mends the format" >&2; else echo "lint: clean"; fi
exit "$status"
