#!/usr/bin/env bash
# The three main jobs outside the checkout and with no extras, from the wheel and from a git URL.
# benchmarks/installs.sh python3.14 python3.15
set -euo pipefail
checkout=$(git -C "$(dirname "$0")" rev-parse --show-toplevel)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
git clone -q "$checkout" "$scratch/clone"
for python in "$@"; do
    cd "$(mktemp -d -p "$scratch")"
    "$python" -m venv venv
    venv/bin/pip wheel -q --no-deps --wheel-dir dist "$scratch/clone"
    for source in dist/*.whl "git+file://$checkout"; do
        venv/bin/pip install -q --no-compile "$source"
        venv/bin/evo anneal --task dino --steps 300000000 --out run 2>/dev/null | sed -n 1p
        venv/bin/evo mine --rounds 4 2>/dev/null | sed -n 1p
        venv/bin/evo compare run paper-tree 2>/dev/null | sed -n 1p
        echo "ok: $(venv/bin/python --version) from $source"
        venv/bin/pip uninstall -qy evo-toolkit && rm -r run
    done
done
