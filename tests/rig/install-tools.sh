#!/bin/sh
# Install whichever of the tests' programs are missing: Debian's packages, and conda-forge's into .cache/tools.
set -eu
cd "$(dirname "$0")/../.."
PATH="$PWD/.cache/tools/bin:$PATH:/usr/sbin"

missing() { for program in "$@"; do command -v "$program" >/dev/null || printf '%s ' "$program"; done; }

debian=$(missing curl jq ffmpeg chromium redis-server mosquitto npm)
if [ -n "$debian" ]; then
    command -v apt-get >/dev/null || { echo "the tests need these on PATH: $debian" >&2; exit 1; }
    [ "$(id -u)" = 0 ] && root=env || root=sudo
    $root apt-get update -qq
    $root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $debian >/dev/null
fi

if [ ! -x .cache/tools/bin/mediamtx ] && [ -n "$(missing mediamtx docker-compose)" ]; then
    conda=$(command -v micromamba || command -v mamba || command -v conda) || {
        echo "the tests need mediamtx and docker-compose on PATH, or micromamba, mamba or conda to fetch them" >&2
        exit 1
    }
    "$conda" create -q -y -p "$PWD/.cache/tools" --override-channels -c conda-forge mediamtx docker-compose
fi
