# Shared by the scripts beside it: installs what is missing, and builds.
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
venv=$root/.venv
export ORT_DISABLE_TELEMETRY=1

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

# What the end-to-end tests import, and the other releases of scripts/aside.txt.
need_test_python() {
    need_python --requirement "$root/scripts/requirements.txt"
    local name pin folder
    while read -r name pin; do
        folder=$venv/aside/$name
        [[ ! -d $folder/${pin/==/-}.dist-info ]] || continue
        rm -rf "$folder" "$folder.partial"
        need_python --no-deps --no-compile --target "$folder.partial" "$pin" </dev/null
        mv "$folder.partial" "$folder"
    done < <(grep '^[^#]' "$root/scripts/aside.txt")
}

need_schema() {
    need_python --no-deps --constraint "$root/scripts/requirements.txt" onnx
}

# build FOLDER [CMAKE_OPTION...]. A folder that is already configured keeps its generator.
build() {
    CMAKE_GENERATOR=Ninja cmake -S "$root" -B "$root/$1" --log-level=WARNING "${@:2}"
    cmake --build "$root/$1" --parallel "$(nproc)"
}
