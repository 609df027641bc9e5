# Set-up shared by the scripts in this folder, which source it.
set -euo pipefail
checkout=$(realpath "$(dirname "${BASH_SOURCE[0]}")/..")

as_root() {
    if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# Install the missing ones of these Debian packages. Servers among them are neither started nor enabled.
need_packages() (
    if ! command -v apt-get >/dev/null; then
        echo "No apt here, so assuming that you have: $*" >&2
        return
    fi
    missing=()
    for package; do
        [[ $(dpkg-query -Wf '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    echo "Installing with apt: ${missing[*]}" >&2

    policy=/usr/sbin/policy-rc.d
    if [[ ! -e $policy ]]; then
        trap 'as_root rm -f $policy' EXIT
        printf '#!/bin/sh\nexit 101\n' | as_root tee $policy >/dev/null
        as_root chmod 755 $policy
    fi
    as_root apt-get update -qq || true # One dead third-party source need not stop the installation.
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qqy --no-install-recommends "${missing[@]}" >&2
    for package in "${missing[@]}"; do
        case $package in mosquitto | nats-server | nginx | prometheus* | snmpd | victoria-metrics)
            as_root systemctl disable --quiet "$package"
            if [[ -d /run/systemd/system ]]; then as_root systemctl stop "$package"; fi
        esac
    done
)

need_compiler() {
    need_packages gcc libc6-dev
}

# Put uv on PATH, installing it in the given folder if the machine has none.
need_uv() {
    local folder=${1:-$checkout/build/uv}
    PATH=$PATH:$folder/bin
    command -v uv >/dev/null && return
    need_packages python3-venv
    python3 -m venv "$folder"
    "$folder/bin/pip" install --quiet uv
}

# Bring .venv up to date with the lock file, and recompile if a compiled module has changed.
need_environment() {
    need_compiler
    need_uv
    (
        cd "$checkout"
        shopt -s globstar nullglob
        files=(.python-version setup.py)
        for declarations in src/**/*.pxd; do
            files+=("$declarations" "${declarations%.pxd}".p[y]) # As a pattern, it is left out if there is none.
        done
        sources=$(sha256sum "${files[@]}")
        if [[ $sources != "$(cat .venv/compiled.sha256 2>/dev/null)" ]]; then
            echo "Compiling vigild, which takes a few minutes." >&2
            rm -f .venv/compiled.sha256 src/**/*.so
            set -- "$@" --reinstall-package vigild
        fi
        UV_PROJECT_ENVIRONMENT=.venv uv sync --quiet --inexact "$@"
        echo "$sources" >.venv/compiled.sha256
    )
}

# Build an sdist in the given folder, and a wheel from that. Working on a copy keeps root's files out of the checkout.
build_wheel() {
    echo "Compiling vigild, which takes a few minutes." >&2
    mkdir "$1/source"
    cp -R "$checkout"/{.python-version,LICENSE,README.md,pyproject.toml,setup.py,src} "$1/source"
    uv build --quiet --project "$1/source" --out-dir "$1" "$1/source"
}
