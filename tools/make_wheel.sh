#!/usr/bin/env bash
# Builds a wheel that brings the libraries it needs, and their terms, into FOLDER (by default dist).
#   tools/make_wheel.sh [FOLDER] [-DCMAKE_OPTION=VALUE...]
# It runs where glibc is no older than here. For several ranks it needs the MPI that it was built with.
set -euo pipefail
folder=dist
if [[ ${1:-} && $1 != -D* ]]; then folder=$1 && shift; fi
folder=$(realpath -m "$folder")
cd "$(dirname "$0")/.."
source tools/packages.sh

install_missing "${build_packages[@]}" python3-venv
use_python_tools wheel-tools scikit-build-core auditwheel patchelf wheel
PATH=$python_tools:$PATH
scratch=$(mktemp -d)
# A new folder has no options from an earlier build, and one in the checkout lets a ccache know the files.
build=$(mktemp -d build-wheel.XXXXXX)
trap 'rm -rf "$scratch" "$build"' EXIT

options=("${@/#-D/--config-settings=cmake.define.}")
pip wheel --quiet --no-deps --no-build-isolation --config-settings=build-dir="$build" "${options[@]}" -w "$scratch" .
# It fails, as for cpack, if something that is linked in has no terms.
if [[ -e $build/generated/refuse_package.cmake ]]; then cmake -P "$build/generated/refuse_package.cmake"; fi

wheel unpack --dest "$scratch/unpacked" "$scratch"/*.whl >/dev/null
package=$(echo "$scratch"/unpacked/*/tetmc)
for library in $(ldd "$package/libtetmc.so" | awk '$3 ~ /^\// { print $3 }' | xargs realpath); do
    # dpkg knows a library either under /usr/lib or under /lib.
    echo "$library" "${library#/usr}"
done >"$scratch/libraries"
owners=$(xargs dpkg-query --search <"$scratch/libraries" 2>/dev/null || true)
while read -r library other_name; do
    owner=$(grep -m1 -F -e ": $library" -e ": $other_name" <<<"$owners") ||
        { echo "No Debian package has $library, so its terms are unknown" >&2 && exit 1; }
    cp -L "/usr/share/doc/${owner%%:*}/copyright" "$package/notices/${owner%%:*}"
done <"$scratch/libraries"
cp -rL /usr/share/common-licenses "$package/notices"
wheel pack --dest-dir "$scratch" "$package/.." >/dev/null

auditwheel repair --exclude 'libmpi*' --wheel-dir "$folder" "$scratch"/*.whl 2>&1 | tail -n 1
