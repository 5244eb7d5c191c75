# shellcheck shell=bash
# The other scripts source this file. Each function fetches one prerequisite if it is missing, and
# puts it in .tools/ where that is possible.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
tools=$root/.tools

has() { command -v "$1" >/dev/null; }
note() { echo "$*" >&2; }
fail() {
    note "error: $*"
    exit 1
}

# Installs Debian packages, unless that would need a password.
install_packages() {
    local as_root=()
    has apt-get || return 1
    if [ "$(id -u)" != 0 ]; then
        sudo -n true 2>/dev/null || return 1
        as_root=(sudo -n)
    fi
    note "installing $*"
    "${as_root[@]}" apt-get update -qq >&2 &&
        "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@" >/dev/null
}

# fetch_wheels FOLDER REQUIREMENT...
# Installs Python packages into .tools/FOLDER. A folder that exists is never fetched again, so new
# packages need a new folder.
fetch_wheels() {
    local folder=$tools/$1 python=python3
    shift
    [ -d "$folder" ] && return
    has python3 || fail "Python 3 is needed to fetch $*"
    if ! python3 -m pip --version >/dev/null 2>&1; then
        if python3 -m venv "$tools/python" >/dev/null 2>&1; then
            python=$tools/python/bin/python
        else
            install_packages python3-pip || fail "Python has no pip, which is needed to fetch $*: install python3-pip"
        fi
    fi
    note "fetching $*"
    # The folder gets its name only when it is complete, so an interrupted download is tried again.
    rm -rf "$folder.part"
    PIP_ROOT_USER_ACTION=ignore "$python" -m pip install --quiet --disable-pip-version-check \
        --no-warn-conflicts --only-binary :all: --target "$folder.part" "$@" >&2 &&
        mv "$folder.part" "$folder"
}

# HDF5 is built from source, which needs CMake 3.26 and make or ninja.
need_build_tools() {
    has cargo || PATH=$PATH:$HOME/.cargo/bin
    has cargo || fail "Rust is needed: install it with rustup"
    has cc || fail "a C compiler is needed: install gcc"
    local version
    version=$("${CMAKE:-cmake}" --version 2>/dev/null | sed -n 's/^cmake version //p') || true
    if [ "$(printf '%s\n' 3.26 "$version" | sort -V | head -n 1)" != 3.26 ]; then
        fetch_wheels cmake 'cmake>=3.26' || fail "CMake 3.26 or later is needed, and could not be fetched"
        export CMAKE=$tools/cmake/cmake/data/bin/cmake
    fi
    if ! has make; then
        has ninja || fetch_wheels ninja ninja || fail "make or ninja is needed, and could not be fetched"
        export PATH=$PATH:$tools/ninja/bin CMAKE_GENERATOR=Ninja
    fi
}

# Fetches the Python packages that the tests use to read Groundwave's files, and lists their folders
# in GROUNDWAVE_READERS.
fetch_readers() {
    # These read SEG-Y and DZT. readgssi comes without ObsPy, which its reader does not use.
    fetch_wheels readers segyio h5py pandas geopy pynmea2 pytz || return
    fetch_wheels readgssi --no-deps readgssi || return
    # The manual's examples use these, as well as h5py and NumPy.
    fetch_wheels plotting xarray matplotlib pillow || return
    # These are the two engines by which xarray opens a result.
    fetch_wheels netcdf h5netcdf netCDF4 || return
    export GROUNDWAVE_READERS=$tools/readers:$tools/readgssi:$tools/plotting:$tools/netcdf
}

# Builds the wheel, and installs it in .tools/wheel. It reuses the library that the tests have built.
install_wheel() {
    fetch_wheels maturin maturin || return
    rm -rf "$tools/dist" "$tools/wheel"
    (cd "$root" && "$tools/maturin/bin/maturin" build --release --interpreter python3 --out "$tools/dist" >&2) || return
    fetch_wheels wheel --no-deps "$tools"/dist/*.whl
}

need_mpi() { has mpirun || install_packages openmpi-bin; }

has_vulkan_driver() {
    compgen -G '/usr/share/vulkan/icd.d/*.json' >/dev/null || compgen -G '/etc/vulkan/icd.d/*.json' >/dev/null
}

# Mesa's drivers include lavapipe, which runs Vulkan on the CPU.
need_vulkan_driver() { has_vulkan_driver || install_packages mesa-vulkan-drivers libvulkan1; }

has_nvidia_driver() { nvidia-smi -L >/dev/null 2>&1; }

# nvrtc_release CUDA_MAJOR COMPUTE_CAPABILITY...
# Prints the release of NVRTC that serves such a driver and all these cards. A driver refuses code
# from an NVRTC whose major version is newer than its own. NVRTC 13 starts at compute capability
# 7.5, and 12.9 covers 7.0 to 12.1.
nvrtc_release() {
    local release=13.0 capability
    [ "$1" != 12 ] || release=12.9
    shift
    for capability in "$@"; do
        [[ $capability != 7.[0-4] ]] || release=12.9
    done
    echo "$release"
}

# Prints the release of NVRTC for this machine. Without a driver, it is the newest.
wanted_nvrtc() {
    local cuda capabilities
    cuda=$(nvidia-smi 2>/dev/null | sed -n 's/.*CUDA Version: *\([0-9]*\).*/\1/p') || true
    capabilities=$(nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null) || true
    # shellcheck disable=SC2086 # Each card's capability is an argument of its own.
    nvrtc_release "$cuda" $capabilities
}

# Fetches NVRTC, NVIDIA's run-time compiler. Each release has a folder of its own, so one that was
# fetched for another card or driver is not taken for it.
fetch_nvrtc() {
    local release package=nvidia-cuda-nvrtc
    release=$(wanted_nvrtc)
    [[ $release != 12.* ]] || package=nvidia-cuda-nvrtc-cu12
    fetch_wheels "nvrtc-$release" "$package==$release.*" && export GROUNDWAVE_NVRTC=$tools/nvrtc-$release
}

# Installs the system libraries that the window loads when it opens.
need_window_libraries() {
    [ "$(uname)" = Linux ] && [ -n "${DISPLAY:-}${WAYLAND_DISPLAY:-}" ] || return 0
    local known missing=() needs=(libxkbcommon.so.0:libxkbcommon0 libvulkan.so.1:libvulkan1)
    known=$(PATH=$PATH:/sbin:/usr/sbin ldconfig -p 2>/dev/null) || return 0
    if [ -n "${WAYLAND_DISPLAY:-}" ]; then
        needs+=(libwayland-client.so.0:libwayland-client0)
    else
        needs+=(libxkbcommon-x11.so.0:libxkbcommon-x11-0 libX11-xcb.so.1:libx11-xcb1 libXcursor.so.1:libxcursor1 libXi.so.6:libxi6)
    fi
    for need in "${needs[@]}"; do
        [[ $known == *"${need%:*}"* ]] || missing+=("${need#*:}")
    done
    has_vulkan_driver || missing+=(mesa-vulkan-drivers)
    [ ${#missing[@]} = 0 ] || install_packages "${missing[@]}" ||
        note "the window needs these packages (Debian's names), which could not be installed here: ${missing[*]}"
}
