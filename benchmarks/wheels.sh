#!/usr/bin/env bash
# Whether an install needs no compiler: the versions that pip would take must all have wheels.
# Needs uv.
set -euo pipefail
cd "$(dirname "$0")/.."
resolve() { uv pip compile -q pyproject.toml --no-header --no-annotate "$@" 2>/dev/null; }
for platform in {x86_64,aarch64}-{apple-darwin,pc-windows-msvc,manylinux_2_28}; do
    for python in 3.14 3.15; do
        target=(--python-platform "$platform" --python-version "$python")
        newest=$(resolve "${target[@]}")
        wheels=$(resolve "${target[@]}" --only-binary :all:) || true
        [ "$newest" = "$wheels" ] && verdict=wheels || verdict="needs a compiler"
        echo "$platform, Python $python: $verdict"
    done
done
