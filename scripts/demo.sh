#!/bin/sh
# `make demo`: tunes the example on the card, or with no card builds it for one.
set -eu

tuned=$1
build=$2

show() {
    printf '\n$ nvcc-tuned %s\n' "$*"
    "$tuned" "$@"
}

if "$(dirname "$tuned")/../libexec/nvcc-tuned/list-cards" | grep -q '^card'; then
    show --autotune examples/demo.cu --no-save
else
    printf '\nThere is no card here, so the example is built for an H100 and not tuned.\n'
    show --tuned-profile=h100 --tuned-print examples/demo.cu -o "$build/demo"
    show --tuned-profile=h100 examples/demo.cu -o "$build/demo"
    echo "Built $build/demo"
fi
