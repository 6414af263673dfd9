# Shared by the scripts beside it: installs what is missing, and builds.
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
venv=$root/.venv

build_packages=(gcc libc6-dev cmake ninja-build pkgconf flex bison protobuf-c-compiler libprotobuf-c-dev
    libjansson-dev libxxhash-dev python3 python3-venv)

need_packages() {
    if ! command -v dpkg-query >/dev/null; then
        echo "This is not Debian; assuming that the equivalents of these are installed: $*" >&2
        return
    fi
    local package missing=() as_root=()
    for package; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    echo "Installing ${missing[*]}"
    ((EUID == 0)) || as_root=(sudo)
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

# Takes the arguments of `pip install`.
need_python() {
    [[ -x $venv/bin/pip ]] || python3 -m venv "$venv"
    "$venv/bin/python" -m pip install --quiet --disable-pip-version-check "$@"
}

need_schema() {
    need_python --no-deps --constraint "$root/scripts/requirements.txt" onnx
}

# build FOLDER [CMAKE_OPTION...]. A folder that is already configured keeps its generator.
build() {
    CMAKE_GENERATOR=Ninja cmake -S "$root" -B "$root/$1" --log-level=WARNING "${@:2}"
    cmake --build "$root/$1" --parallel "$(nproc)"
}
