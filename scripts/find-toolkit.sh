#!/bin/sh
# Prints the directory of the installed CUDA Toolkit, or nothing.
set -eu

on_path=$(command -v nvcc) && on_path=$(dirname "$(dirname "$(realpath "$on_path")")")
for directory in "${CUDA_HOME:-}" "${CUDA_PATH:-}" "$on_path" /usr/local/cuda; do
    if [ -n "$directory" ] && [ -x "$directory/bin/nvcc" ]; then
        echo "$directory"
        break
    fi
done
