# Sourced by the other scripts. `set_up [NEED:PACKAGE]...` installs whatever is missing, and talks on standard error.
# A need is a program or a shared library, and PACKAGE is the Debian or Ubuntu package that has it.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
venv=$root/.venv
export UV_PROJECT_ENVIRONMENT=$venv

QT_NEEDS=(
    libxcb-icccm.so.4:libxcb-icccm4 libxcb-keysyms.so.1:libxcb-keysyms1 libxcb-cursor.so.0:libxcb-cursor0
    libxcb-image.so.0:libxcb-image0 libxcb-randr.so.0:libxcb-randr0 libxcb-render-util.so.0:libxcb-render-util0
    libxcb-shape.so.0:libxcb-shape0 libxcb-xkb.so.1:libxcb-xkb1 libxkbcommon-x11.so.0:libxkbcommon-x11-0
    libGL.so.1:libgl1 libEGL.so.1:libegl1 libGLX_mesa.so.0:libglx-mesa0 libdbus-1.so.3:libdbus-1-3
    libfontconfig.so.1:libfontconfig1 libglib-2.0.so.0:libglib2.0-0
)
XVFB_NEEDS=(Xvfb:xvfb xauth:xauth)
COMPILER_NEEDS=(gcc:gcc ode-config:libode-dev)

has() { command -v "$1" >/dev/null; }

# Prints the package of each need that is not met.
missing_packages() {
    local libraries need
    libraries=$(PATH=$PATH:/sbin:/usr/sbin ldconfig -p 2>/dev/null || true)
    for need in "$@"; do
        has "${need%:*}" || [[ $libraries == *"${need%:*} "* ]] || echo "${need#*:}"
    done
}

# Installs them or, lacking the rights, says how. What needs them will then say what is missing.
install_packages() {
    local as_root=(env) package
    if (($# == 0)); then
        return
    elif ! has apt-get; then
        echo "Install your system's equivalent of these Debian packages: $*"
        return
    elif ((EUID != 0)); then
        as_root=(sudo -n env)
        if ! sudo -n true 2>/dev/null; then
            echo "Some system packages are missing. To add them: sudo apt-get update && sudo apt-get install $*"
            return
        fi
    fi
    echo "Installing $*"
    "${as_root[@]}" apt-get update -qq || true  # one broken source need not matter
    local install=(DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends -o DPkg::Lock::Timeout=120)
    "${as_root[@]}" "${install[@]}" "$@" >/dev/null && return
    for package in "$@"; do  # one that this release lacks must not keep the others out
        "${as_root[@]}" "${install[@]}" "$package" >/dev/null || echo "$package could not be installed."
    done
}

find_uv() {
    for uv in uv "$root/.tools/bin/uv"; do
        "$uv" --version &>/dev/null && return
    done
    return 1
}

has_pyode() { compgen -G "$venv/lib/python*/site-packages/ode.*so" >/dev/null; }

debian_pyode() { compgen -G "/usr/lib/python3/dist-packages/ode.cpython-3*.so"; }

# PyPI's PyODE does not install as it is. It is copied in as a bare module, which uv then leaves alone.
add_pyode() {
    local site suffix
    site=$("$venv/bin/python" -c "import sysconfig; print(sysconfig.get_path('platlib'))")
    suffix=$("$venv/bin/python" -c "import sysconfig; print(sysconfig.get_config_var('EXT_SUFFIX'))")
    if [[ -f /usr/lib/python3/dist-packages/ode$suffix ]]; then
        cp "/usr/lib/python3/dist-packages/ode$suffix" "$site"
    elif has cc && [[ -f /usr/include/ode/ode.h || -f /usr/local/include/ode/ode.h ]]; then
        echo "Building PyODE"
        build_pyode "$site" || echo "PyODE could not be built. Everything but the ode engine works without it."
    elif debian_pyode >/dev/null || ! has apt-get; then
        echo "For the ode engine, add a C compiler and ODE's headers (on Debian: sudo apt-get install gcc libode-dev)."
    fi
}

# The source's ready-made C file is for old Pythons, so it is made again.
build_pyode() (
    folder=$(mktemp -d) && trap 'rm -rf "$folder"' EXIT && cd "$folder" || exit
    python=("$uv" run --quiet --no-project --python "$venv/bin/python" --with pip,setuptools,cython python)
    "${python[@]}" -m pip download --quiet --no-deps --no-build-isolation --no-binary Py3ODE Py3ODE==1.2.0.dev15 &&
        tar -xzf ./*.tar.gz --strip-components 1 &&
        echo 'include "trimesh_dummy.pyx"' >_trimesh_switch.pyx &&
        "${python[@]}" -m cython -2 -X legacy_implicit_noexcept=True -I. -Isrc -o ode_trimesh.c src/ode.pyx 2>log &&
        CFLAGS="-w -O1" "${python[@]}" setup.py --quiet build_ext --inplace >/dev/null &&
        cp ode.*so "$1"
)

set_up() {
    local packages="" python=()
    if [[ $(uname) == Linux ]]; then
        packages=$(missing_packages "${QT_NEEDS[@]}" "$@")
        has_pyode || debian_pyode >/dev/null || ! has apt-get || packages+=" python3-pyode"
        find_uv || python3 -m pip --version &>/dev/null || packages+=" python3-pip"
    fi
    install_packages $packages
    if ! find_uv; then
        echo "Installing uv in $root/.tools"
        PIP_ROOT_USER_ACTION=ignore python3 -m pip install --quiet --upgrade --target "$root/.tools" uv
    fi
    if [[ ! -x $venv/bin/evoyard ]]; then
        echo "Installing Evoyard's libraries in $venv"
        # Debian's PyODE fits one version of Python, so that one is preferred.
        [[ -d $venv || ! $(debian_pyode) =~ cpython-3(1[123]) ]] || python=(--python "3.${BASH_REMATCH[1]}")
    fi
    "$uv" sync --quiet --frozen --inexact --project "$root" ${python[@]+"${python[@]}"}
    has_pyode || add_pyode
} >&2 </dev/null
