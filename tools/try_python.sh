#!/usr/bin/env bash
# Installs the Python package as users do, from a wheel and from the git URL of the last commit, and runs the
# README's example and the main job outside the checkout. Arguments are CMake's -D options.
set -euo pipefail
root=$(realpath "$(dirname "$0")/..")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

try_installed() {
    rm -rf job && mkdir job
    (cd job && PATH=$scratch/venv/bin:$PATH python "$root/tests/install/use_installed_package.py" "$@")
}

"$root/tools/make_wheel.sh" dist "$@"
/usr/bin/python3 -m venv venv
venv/bin/pip install --quiet --no-compile dist/tetmc-*.whl
try_installed --self-contained
venv/bin/pip uninstall --quiet --yes tetmc

# With the build folder inside pip's clone, a ccache knows the files again.
TMPDIR=$scratch CCACHE_BASEDIR=$scratch venv/bin/pip install --quiet --config-settings=build-dir=build \
    "${@/#-D/--config-settings=cmake.define.}" "git+file://$root"
try_installed
