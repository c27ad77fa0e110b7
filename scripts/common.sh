# shellcheck shell=bash
# Sourced by every command. doc/building.md lists the environment variables that they read.

set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
cache=${SVMCV_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/svmcv}
jobs=${SVMCV_JOBS:-$(getconf _NPROCESSORS_ONLN)}
# The Python that the distribution's packages serve, which need not be the first on the PATH.
python=${PYTHON:-/usr/bin/python3}
export OPENCV_SAMPLES_DATA_PATH=${OPENCV_SAMPLES_DATA_PATH:-/usr/share/doc/opencv-doc/examples/data}
# Paths relative to the clone let all clones share compiled objects.
export CCACHE_BASEDIR=$root CCACHE_NOHASHDIR=1

say() { printf '%s: %s\n' "${0##*/}" "$*" >&2; }
die() { say "$@" && exit 1; }

# Prints the comment at the top of the command. One whose program has a --help sets own_help.
usage() { sed -n '2,/^[^#]/s/^# \{0,1\}//p' "$0"; }
case ${own_help:-}${1:-} in -h | --help) usage && exit ;; esac

# quietly COMMAND...: shows the output only if the command fails.
quietly() {
    local output
    output=$("$@" 2>&1) || { printf '%s\n' "$output" >&2 && return 1; }
}

is_debian() { grep -qsx 'ID=debian' /etc/os-release; }

# Without dpkg, only programs can be looked for. CMake names the libraries that it misses.
is_installed() {
    if command -v dpkg-query >/dev/null; then
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$1" 2>/dev/null) == installed* ]]
    elif [[ $1 == opencv-doc ]]; then
        [[ -d $OPENCV_SAMPLES_DATA_PATH ]]
    else
        [[ $1 == *-dev || $1 == python3-* ]] || command -v "${1%-build}" >/dev/null
    fi
}

# need PACKAGE...: installs the missing ones on Debian, and names them elsewhere.
need() {
    local package missing=() apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
    for package; do is_installed "$package" || missing+=("$package"); done
    ((${#missing[@]})) || return 0
    if ! is_debian; then
        say "not found, by their Debian names: ${missing[*]}. Trying without them."
        return 0
    fi
    if ((EUID)); then
        command -v sudo >/dev/null || die "as root, run: apt-get install ${missing[*]}"
        apt=(sudo "${apt[@]}")
    fi
    say "installing the missing packages: ${missing[*]}"
    "${apt[@]}" update >&2 || say "apt-get update failed; using the lists that it has"
    quietly "${apt[@]}" install -y --no-install-recommends "${missing[@]}"
}

# conda_env NAME SPEC...: sets $env to a cached environment of these conda-forge packages.
conda_env() {
    env=$cache/envs/$1
    shift
    [[ $(cat "$env/svmcv-specs" 2>/dev/null) != "$*" ]] || return 0
    command -v micromamba >/dev/null || die "needs micromamba, to get from conda-forge: $*"
    say "getting from conda-forge: $*"
    rm -rf "$env"
    quietly micromamba create -y -p "$env" --override-channels -c conda-forge "$@"
    echo "$*" >"$env/svmcv-specs"
}

python_version() { "$1" -c 'import sys; print("%d.%d" % sys.version_info[:2])'; }

# python_spec VERSION: conda-forge's package of a Python such as 3.14, or the free-threaded 3.14t.
python_spec() {
    if [[ $1 == *t ]]; then echo "python-freethreading=${1%t}"; else echo "python=$1"; fi
}

# Sets $env to the Python tools that Debian lacks, with NumPy 2 and the newest cv2.
python_env() {
    conda_env python python=3.12 pip 'numpy>=2' py-opencv=5.0 scikit-build-core 'pybind11>=2.12' \
        distributed ruff mypy matplotlib-base
}

# configure NAME CMAKE_OPTION...: sets $build to a configured folder, for the chosen OpenCV and
# compiler.
configure() {
    local compiler=${CXX:-g++} opencv=system options=()
    local packages=(cmake ninja-build ccache g++ opencv-doc)
    [[ $compiler != clang++ ]] || packages+=(clang)
    if [[ -n ${SVMCV_OPENCV:-} ]]; then
        opencv=$SVMCV_OPENCV
        conda_env "opencv-$opencv" "libopencv=$opencv"
        # This OpenCV needs the newer C++ runtime beside it, which only the loader finds. With -L,
        # CMake would take that folder for the system's and leave it out of every run path.
        options=(-DOpenCV_DIR="$env/lib/cmake/opencv${opencv%%.*}"
            -DCMAKE_{EXE,SHARED}_LINKER_FLAGS="-Wl,--allow-shlib-undefined")
    elif [[ -n ${OpenCV_DIR:-} ]]; then
        opencv=own
        options=(-DOpenCV_DIR="$OpenCV_DIR")
    else
        packages+=(libopencv-dev)
    fi
    need "${packages[@]}"
    build=$root/build/$1-$opencv-${compiler##*/}
    shift
    quietly cmake -S "$root" -B "$build" -G Ninja -DCMAKE_CXX_COMPILER="$compiler" \
        -DCMAKE_CXX_COMPILER_LAUNCHER="$(command -v ccache)" \
        -DCMAKE_EXPORT_COMPILE_COMMANDS=ON \
        -DCMAKE_COMPILE_WARNING_AS_ERROR="${SVMCV_WERROR:-OFF}" "${options[@]}" "$@"
}

# compile [TARGET...]: builds in $build, with progress on a terminal.
compile() {
    say "building in ${build#"$root"/}"
    if [[ -t 2 ]]; then
        ninja -C "$build" -j "$jobs" "$@" >&2
    else
        quietly ninja -C "$build" -j "$jobs" -k 0 "$@"
    fi
}

# run_shards COMMAND...: runs a GoogleTest program, split among the jobs.
run_shards() {
    seq 0 $((jobs - 1)) |
        xargs -P "$jobs" -I{} env GTEST_TOTAL_SHARDS="$jobs" GTEST_SHARD_INDEX={} "$@"
}

# Configures every program. Debian's Python can load the extension only on Debian's OpenCV.
configure_all() {
    local with_python=OFF
    need libgtest-dev python3-opencv
    if [[ -z ${SVMCV_OPENCV:-}${OpenCV_DIR:-} ]]; then
        with_python=ON
        need python3-dev pybind11-dev libopenblas-dev libfaiss-dev
    fi
    configure release -DBUILD_TESTING=ON -DBUILD_PERF_TESTS=ON -DBUILD_EXAMPLES=ON \
        -DBUILD_PYTHON=$with_python -DPython_EXECUTABLE="$python"
}

# Enters a new virtual environment, $venv, that sees the packages of python_env.
enter_venv() {
    need cmake ninja-build ccache g++ git libopencv-dev opencv-doc
    python_env
    venv=$root/build/venv
    "$env/bin/python" -m venv --clear --system-site-packages "$venv"
    export PATH=$venv/bin:$PATH
    build_offline build/pip
}

# build_offline FOLDER: makes pip build there, with the packages that it has, and fetch nothing.
build_offline() {
    # pip reads PIP_NO_BUILD_ISOLATION=0 as --no-build-isolation.
    export PIP_NO_INDEX=1 PIP_NO_BUILD_ISOLATION=0 PIP_NO_CACHE_DIR=1 \
        PIP_DISABLE_PIP_VERSION_CHECK=1 CMAKE_CXX_COMPILER_LAUNCHER=ccache \
        CMAKE_BUILD_PARALLEL_LEVEL=$jobs SKBUILD_BUILD_DIR=$1
}
