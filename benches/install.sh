#!/usr/bin/env bash
# Installs the benchmark's peers from their registries. Finished parts are skipped.
#
#   DIR/venv   Python peers, and the interpreter that runs the benchmark (PyPI)
#   DIR/bin    KenLM's lmplz, build_binary, query and kenlm_benchmark (PyPI's source)
#   DIR/torch  CPU PyTorch (conda-forge, through micromamba)
set -euo pipefail

readonly KENLM_VERSION=0.3.0
readonly KENLM_PROGRAMS=(lmplz build_binary query kenlm_benchmark)
readonly PYTHON_PACKAGES=(duckdb pandas pyarrow fugashi ipadic numpy scipy hmmlearn safetensors pyspark)
readonly DEBIAN_PACKAGES=(
    build-essential cmake zlib1g-dev libbz2-dev liblzma-dev
    libboost-program-options-dev libboost-system-dev libboost-thread-dev libboost-test-dev
)
# Without a lower bound, the solver trades a recent PyTorch for the newest Python.
readonly TORCH_PACKAGES=("pytorch-cpu>=2.13" safetensors numpy)

fail() {
    echo "install.sh: $1" >&2
    exit 1
}

# once PART RECIPE: runs install_PART unless it has already finished with this RECIPE.
once() {
    local stamp="$dir/.installed/$1"
    [[ -f $stamp && $(<"$stamp") == "$2" ]] && return
    echo "Installing $1 into $dir" >&2
    "install_$1"
    echo "$2" >"$stamp"
}

install_venv() {
    python3 -m venv "$dir/venv"
    "$dir/venv/bin/pip" install --quiet "${PYTHON_PACKAGES[@]}"
}

# Elsewhere than on Debian and its relatives, cmake names whatever is missing.
install_build_tools() {
    command -v apt-get >/dev/null || return 0
    dpkg --status "${DEBIAN_PACKAGES[@]}" &>/dev/null && return
    ((EUID == 0)) || fail "KenLM needs: sudo apt-get install ${DEBIAN_PACKAGES[*]}"
    apt-get update -qq
    apt-get install -y -qq --no-install-recommends -o DPkg::Lock::Timeout=600 "${DEBIAN_PACKAGES[@]}"
}

install_kenlm() {
    install_build_tools
    local work="$dir/kenlm-build" source="kenlm-$KENLM_VERSION" program
    mkdir -p "$work" "$dir/bin"
    "$dir/venv/bin/pip" download --quiet --no-deps --no-binary kenlm --dest "$work" "kenlm==$KENLM_VERSION"
    tar -xzf "$work/$source.tar.gz" -C "$work"
    cmake -S "$work/$source" -B "$work/build" -DCMAKE_BUILD_TYPE=Release -DKENLM_MAX_ORDER=6
    cmake --build "$work/build" --parallel "$(getconf _NPROCESSORS_ONLN)" --target "${KENLM_PROGRAMS[@]}"
    for program in "${KENLM_PROGRAMS[@]}"; do
        install "$work/build/bin/$program" "$dir/bin/"
    done
    rm -r "$work"
}

install_kenlm_module() {
    MAX_ORDER=6 "$dir/venv/bin/pip" install --quiet "kenlm==$KENLM_VERSION"
}

install_torch() {
    command -v micromamba >/dev/null || fail "PyTorch comes from conda-forge: put micromamba on PATH"
    rm -rf "$dir/torch"
    micromamba create --yes --quiet --prefix "$dir/torch" --override-channels --channel conda-forge "${TORCH_PACKAGES[@]}"
}

[[ $# == 1 && $1 != -* ]] || fail "usage: install.sh DIR"
mkdir -p "$1/.installed"
dir=$(cd "$1" && pwd)

# PyTorch is mostly a download, so it runs beside the compiler.
once torch "${TORCH_PACKAGES[*]}" &
torch_job=$!
trap wait EXIT
once venv "${PYTHON_PACKAGES[*]}"
once kenlm "$KENLM_VERSION ${KENLM_PROGRAMS[*]}"
once kenlm_module "$KENLM_VERSION"
wait "$torch_job"
