#!/usr/bin/env bats
load ../common

# shellcheck disable=SC2034
bash_completes() {
    # shellcheck source=completions/nvcc-tuned.bash
    source "$ROOT/completions/nvcc-tuned.bash"
    local COMP_LINE="nvcc-tuned $1" COMP_WORDBREAKS=' ='
    local COMP_POINT=${#COMP_LINE}
    _nvcc_tuned nvcc-tuned
    echo "${COMPREPLY[*]}"
}

@test "bash completes commands, settings, their values and nvcc's options" {
    equals "$(bash_completes --tuned-pr)" '--tuned-print --tuned-profiles --tuned-profile= --tuned-precision='
    equals "$(bash_completes 'k.cu --tuned-profile=h')" 'h100 h200 hopper'
    equals "$(bash_completes --tuned-precision=s)" 'sm_1x strict'
    equals "$(bash_completes --use_f)" '--use_fast_math'
    equals "$(bash_completes k.c)" ''
}

@test "zsh completes a value at its prompt" {
    cat >session.zsh <<'END'
zmodload zsh/zpty
zpty shell zsh -fi
zpty -w shell "fpath=($1 \$fpath); autoload compinit; compinit -u -D"
zpty -w shell $'nvcc-tuned --tuned-print -c k.cu --tuned-profile=hopp\t>completed; exit'
zpty -r shell >/dev/null
END
    TERM=xterm timeout 60 zsh -f session.zsh "$ROOT/completions" || true
    contains "$(cat completed)" '-arch=sm_90'
}
