# shellcheck shell=bash
# Sourced by the commands that compile OpenCV. On Linux, OpenCV uses ccache by itself, so only the
# first clone on a machine pays.
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

# Debian's source package, through a private apt state that leaves the system's sources alone.
fetch_source() {
    is_debian || die "give the path of OpenCV's source; it is fetched only on Debian"
    need dpkg-dev
    say "fetching Debian's source of OpenCV"
    local work=$cache/fetch mirror release
    rm -rf "$work"
    mkdir -p "$work/lists/partial"
    release=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
    # shellcheck disable=SC2016 # apt expands this
    mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' "Release: $release")
    [[ -n $mirror ]] || die "apt has no source for $release; give the path of OpenCV's source"
    echo "deb-src [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg]" \
        "${mirror%%$'\n'*} $release main" >"$work/sources.list"
    local apt=(apt-get -o Dir::Etc::SourceList="$work/sources.list" -o Dir::Etc::SourceParts=-
        -o Dir::State::Lists="$work/lists" -o Dir::Cache="$work")
    (cd "$work" && quietly "${apt[@]}" update && quietly "${apt[@]}" source opencv)
    mv "$work"/opencv-*/ "$1"
    rm -rf "$work"
}

# find_source FOLDER: sets $source to OpenCV's source: that folder, or Debian's if it is "".
find_source() {
    source=${1:-$cache/opencv-source}
    [[ -n $1 || -d $source ]] || fetch_source "$source"
    [[ -f $source/modules/core/CMakeLists.txt ]] || die "$source is not OpenCV's source"
}

# configure_opencv MODULES CMAKE_OPTION...: configures $source in $build, with these modules and
# what they need, and without optional libraries.
configure_opencv() {
    local modules=$1 feature options=()
    shift
    need cmake ninja-build ccache g++ zlib1g-dev
    for feature in IPP ITT ADE OPENCL PROTOBUF QUIRC TIFF WEBP OPENJPEG JASPER OPENEXR FFMPEG \
        GSTREAMER GTK V4L 1394 VTK EIGEN LAPACK VA VA_INTEL; do
        options+=("-DWITH_$feature=OFF")
    done
    quietly cmake -S "$source" -B "$build" -G Ninja -DCMAKE_BUILD_TYPE=Release \
        -DBUILD_LIST="$modules" -DBUILD_{TESTS,PERF_TESTS,JAVA,opencv_apps}=OFF \
        -DPYTHON{3,_DEFAULT}_EXECUTABLE="$python" "${options[@]}" "$@"
}

# installed_opencv NAME MODULES CMAKE_OPTION...: sets $opencv to the prefix of a cached build of
# $source, without svmcv.
installed_opencv() {
    local build=$root/build/opencv-$1 recipe="$source $*"
    opencv=$cache/opencv-$1
    shift
    [[ $(cat "$opencv/svmcv-recipe" 2>/dev/null) != "$recipe" ]] || return 0
    rm -rf "$build" "$opencv"
    configure_opencv "$@" -DCMAKE_INSTALL_PREFIX="$opencv" -DCMAKE_INSTALL_LIBDIR=lib
    compile install
    rm -rf "$build"
    echo "$recipe" >"$opencv/svmcv-recipe"
}

# The modules that svmcv needs. Each version of OpenCV knows some of these names.
library_modules=ml,imgproc,features2d,features,calib3d,geometry

# The OpenCV inside the wheel, optimised as Debian's is. Sets $toolchain to the start of the paths of
# its compilers, which are Debian's version of GCC on the C library of manylinux_2_28.
static_opencv() {
    conda_env manylinux gxx_impl_linux-64=12 sysroot_linux-64=2.28 zlib
    toolchain=$env/bin/x86_64-conda-linux-gnu-
    installed_opencv manylinux "$library_modules" -DBUILD_SHARED_LIBS=OFF -DCPU_DISPATCH=AVX2 \
        -DWITH_{JPEG,PNG}=OFF "-DCMAKE_CXX_FLAGS_RELEASE=-O2 -DNDEBUG" -DZLIB_ROOT="$env" \
        -DCMAKE_C_COMPILER="${toolchain}gcc" -DCMAKE_CXX_COMPILER="${toolchain}g++"
}

# One library, as in OpenCV's download for Windows, but quick to compile. Its CMake fails on an
# imgcodecs or highgui that only BUILD_LIST leaves out.
# shellcheck disable=SC2034 # for the commands
world=(-DBUILD_opencv_world=ON -DBUILD_opencv_imgcodecs=OFF -DBUILD_opencv_highgui=OFF
    -DWITH_JPEG=OFF -DWITH_PNG=OFF -DCMAKE_CXX_FLAGS_RELEASE=-DNDEBUG)
# shellcheck disable=SC2034
no_simd=(-DCV_DISABLE_OPTIMIZATION=ON -DCV_ENABLE_INTRINSICS=OFF)

# check_program COMMAND...: runs a build of samples/cmake_project.
check_program() {
    local output
    output=$("$@")
    [[ $output == "150 of 200 matches kept"* ]] || die "$* printed: $output"
}
