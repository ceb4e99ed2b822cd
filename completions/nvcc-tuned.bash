# shellcheck shell=bash
# Bash completion for nvcc-tuned. The words come from the program, so none is listed here.

_nvcc_tuned() {
    # Bash splits words at "=", so the current one is taken from the line.
    local line=${COMP_LINE:0:COMP_POINT} prefix=
    local word=${line##* }
    [[ $word == -* ]] || return 0
    [[ $word == *=* && $COMP_WORDBREAKS == *=* ]] && prefix=${word%%=*}=
    mapfile -t COMPREPLY < <("$1" --tuned-complete "$word" "$line" 2>/dev/null)
    COMPREPLY=("${COMPREPLY[@]#"$prefix"}")
    if [[ ${#COMPREPLY[@]} -eq 1 && ${COMPREPLY[0]} == *= ]]; then compopt -o nospace 2>/dev/null; fi
    return 0
}

complete -o default -F _nvcc_tuned nvcc-tuned
