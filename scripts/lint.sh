#!/bin/sh
# `make lint`: formatting, static analysis and the rule on what a folder may include.
set -eu

build=$1
tracked() { git ls-files -z -- "$@"; }

scripts/check-includes.sh
tracked '*.c' '*.h' | xargs -0 clang-format --dry-run --Werror
tracked '*.sh' '*.bash' '*.bats' .ci/run | xargs -0 shellcheck --external-sources
mandoc -T lint -W warning docs/man/*

if [ ! -x "$build/python/bin/mypy" ]; then
    python3 -m venv "$build/python"
    "$build/python/bin/pip" install --quiet ruff==0.17.8 mypy==2.5.0
fi
tracked '*.py' | xargs -0 -r "$build/python/bin/ruff" check --no-cache
tracked '*.py' | xargs -0 -r "$build/python/bin/ruff" format --no-cache --check
tracked '*.py' ':!tests' |
    xargs -0 -r "$build/python/bin/mypy" --strict --ignore-missing-imports --cache-dir "$build/mypy"

tracked '*.c' | xargs -0 -n 4 -P "$(nproc)" clang-tidy -p "$build" --quiet
