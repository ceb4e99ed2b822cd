#!/bin/sh
# `make lint`: formatting, static analysis and the rule on what a folder may include.
set -eu

build=$1
tools=$build/python/bin
status=0

# check PATTERNS COMMAND... runs the command on the tracked files that match, and notes a failure.
check() {
    patterns=$1
    shift
    echo "$patterns" | xargs git ls-files -z -- | xargs -0 -r -n 16 -P "$(nproc)" "$@" || status=1
}

if [ ! -x "$tools/mypy" ]; then
    python3 -m venv "$build/python"
    "$tools/pip" install --quiet ruff==0.17.8 mypy==2.5.0
fi

scripts/check-includes.sh || status=1
check '*.c *.h' clang-format --dry-run --Werror
check '*.sh *.bash *.bats .ci/run' shellcheck --external-sources
check 'docs/man/*' mandoc -T lint -W warning
check '*.py' "$tools/ruff" check --no-cache
check '*.py' "$tools/ruff" format --no-cache --check
check '*.py :!tests' "$tools/mypy" --strict --ignore-missing-imports --cache-dir /dev/null
check '*.c' clang-tidy -p "$build" --quiet
exit $status
