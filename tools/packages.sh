# shellcheck shell=bash
# Sourced by the set-up scripts: the Debian and Ubuntu packages that each job needs, and how to get them.
# shellcheck disable=SC2034
build_packages=(build-essential cmake ninja-build pkg-config libhdf5-dev libaec-dev libjansson-dev
    minpack-dev libnifti2-dev libznz-dev libpng-dev zlib1g-dev libstb-dev fonts-dejavu-core tetgen
    libexpat1-dev liblz4-dev liblzma-dev libmatio-dev)
# The tests: what they are compiled with, and what they run with.
test_build_packages=(libcmocka-dev libopenmpi-dev clang libclang-rt-dev libomp-dev)
test_run_packages=(jq locales gmsh openmpi-bin file python3-pytest python3-pytest-xdist python3-h5py python3-numpy
    python3-scipy python3-matplotlib python3-nibabel python3-pil python3-pandas python3-meshio)
lint_packages=(git clang-format clang-tidy shellcheck python3-venv)

apt_options=()

# Ubuntu 22.04 has no libclang-rt-dev, as its clang brings its own sanitizers. Only apt's lists can tell, if
# it has any yet.
is_not_in_this_release() {
    [[ $1 == libclang-rt-dev && $(apt-cache madison clang) && ! $(apt-cache madison "$1" 2>/dev/null) ]]
}

# Prints those of the named packages that are absent.
list_missing() {
    local package
    for package in "$@"; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
            is_not_in_this_release "$package" || echo "$package"
    done
}

# Installs those of the named packages that are absent, through sudo unless run as root.
install_missing() {
    local missing as_root=()
    if ! command -v apt-get >/dev/null; then
        echo "No apt-get here: assuming that this system has its equivalents of $*" >&2
        return
    fi
    mapfile -t missing < <(list_missing "$@")
    ((${#missing[@]})) || return 0
    ((EUID == 0)) || as_root=(sudo)
    [[ ${TETMC_APT_UPDATED:-} ]] || { echo "Looking for ${missing[*]}" && "${as_root[@]}" apt-get update -qq; } || return
    export TETMC_APT_UPDATED=1
    mapfile -t missing < <(list_missing "${missing[@]}")
    ((${#missing[@]})) || return 0
    echo "Installing ${missing[*]}"
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
        -o DPkg::Lock::Timeout=600 "${apt_options[@]}" "${missing[@]}" >/dev/null
}

# use_python_tools NAME REQUIREMENT...: sets python_tools to the programs of a cached environment that has them.
use_python_tools() {
    local venv=${XDG_CACHE_HOME:-$HOME/.cache}/tetmc/$1
    shift
    python_tools=$venv/bin
    [[ $(cat "$venv/installed" 2>/dev/null) != "$*" ]] || return 0
    /usr/bin/python3 -m venv --clear "$venv" && "$venv/bin/pip" install --quiet --no-compile "$@" &&
        echo "$*" >"$venv/installed"
}

# Configures a folder with the given CMake options. A new one uses Ninja; an existing one keeps its generator.
configure() {
    local folder=$1
    shift
    CMAKE_GENERATOR=Ninja cmake -S . -B "$folder" "$@"
}

# stage NAME COMMAND...: runs the command under a heading, and says how long it took and whether it failed.
stage() {
    local name=$1 TIMEFORMAT="== $1: %0R s, of CPU %0U s user and %0S s system" status=0
    shift
    echo "== $name"
    time "$@" || status=$?
    ((status == 0)) || echo "== $name: FAILED" >&2
    return "$status"
}
