#!/usr/bin/env bats
# The layers of settings, and .nvcctune as people write it.
load ../common

FAST='--use_fast_math -O3'

@test "each layer beats the one below" {
    mkdir -p "$HOME/.config/nvcc-tuned" inner
    local layers=("$HOME/.config/nvcc-tuned/config" .nvcctune inner/.nvcctune) number file
    local numbers=(75 80 86)
    for number in 0 1 2; do
        file=${layers[number]}
        echo "profile = sm_${numbers[number]}" >"$file"
        equals "$(added -c inner/k.cu)" "-arch=sm_${numbers[number]} -O3"
    done
    export NVCC_TUNED_PROFILE=sm_89
    equals "$(added -c inner/k.cu)" '-arch=sm_89 -O3'
    equals "$(added -c inner/k.cu --tuned-profile=sm_90)" '-arch=sm_90 -O3'
}

@test "flags add up across layers, the stronger winning, and an empty value clears them" {
    printf 'flags = -DA=1 -DB=1 -ftz=true\n[file k.cu]\nflags = -DA=2\n' >.nvcctune
    equals "$(added -c k.cu)" '-DA=2 -DB=1 -ftz=true -O3'
    equals "$(added -c k.cu --tuned-precision=ieee)" '-DA=2 -DB=1 -O3'
    equals "$(added -c k.cu --tuned-flags=)" '-O3'
}

@test "the search starts at the source, and at the working directory for a link or an outsider" {
    mkdir project build
    echo 'profile = a100' >project/.nvcctune
    echo 'profile = t4' >build/.nvcctune
    cd build
    equals "$(added -c ../project/k.cu)" '-arch=sm_80 -O3'
    equals "$(added -c ../outside.cu)" '-arch=sm_75 -O3'
    equals "$(added k.o)" '-arch=sm_75'
    equals "$(added k.o --tuned-config=../project/.nvcctune)" '-arch=sm_80'
    equals "$(added -c k.cu --tuned-config=/dev/null)" '-O3'
    refuses 'cannot read absent' k.o --tuned-config=absent
}

@test "[file] patterns match as in .gitignore" {
    for pattern in 'src/render/*.cu' '*.cu' 'k.cu' 'src' 'src/render/' './src/*/k.cu' '**/k.cu' 'src/**/render/*'; do
        printf '[file %s]\nprecision = fast\n' "$pattern" >.nvcctune
        equals "$pattern $(added -c src/render/k.cu)" "$pattern $FAST"
    done
    for pattern in 'src/*.cu' 'render/*.cu' 'k.cpp'; do
        printf '[file %s]\nprecision = fast\n' "$pattern" >.nvcctune
        equals "$pattern $(added -c src/render/k.cu)" "$pattern -O3"
    done
}

@test "[gpu] patterns match the card, its profile and its architecture" {
    use_cards 'NVIDIA GeForce RTX 4090:89'
    for pattern in 'rtx*' 'RTX 4090' '*4090' rtx4090 ada sm_89 sm-89; do
        printf '[gpu %s]\nflags = -DTILE=16\n' "$pattern" >.nvcctune
        equals "$pattern $(added -c k.cu)" "$pattern -DTILE=16 -arch=sm_89 -O3"
        lacks "$(added -c k.cu --tuned-profile=t4)" TILE
    done
}

@test "files as people write them give the clean file's result" {
    for text in '\xEF\xBB\xBFprecision = fast' 'precision = fast\r\n' 'host = safe\rprecision = fast\r' \
        'host = safe\n    precision = fast' '\t[ File  k.cu ]  ; why\n\tprecision\t=\tfast' \
        'precision = fast # why' 'precision = fast ; why' 'precision = "fast"' "precision='fast'" \
        'PRECISION = Fast' 'precision: fast' 'precision\xC2\xA0=\xC2\xA0fast' '[file "k.cu"]\nprecision = fast' \
        "# $(printf 'x%.0s' {1..300}) = y\nprecision = fast"; do
        printf '%b' "$text" >.nvcctune
        equals "$(added -c k.cu)" "$FAST"
    done
    printf 'precision = sm-1x\nlegacy_arch = Error\n' >.nvcctune
    contains "$(added -c k.cu)" '-ftz=true'
}

@test "long lines, long sections, spaces and non-ASCII survive" {
    local flags directory
    flags=$(printf -- '-DNAME_%d=1 ' {1..60})
    directory="a directory/données/$(printf 'deep/%.0s' {1..50})end"
    printf '[file %s/*.cu]\nflags = %s\n' "$directory" "$flags" >.nvcctune
    equals "$(added -c "$directory/k.cu")" "$flags-O3"
    equals "$(added -c "${directory}less/k.cu")" '-O3'
}

@test "flags may be quoted and may run over several lines" {
    printf 'flags = -ftz=true "-DA=x #y"\n  -prec-div=false\n' >.nvcctune
    equals "$(added -c k.cu)" "-ftz=true '-DA=x #y' -prec-div=false -O3"
}

# rejects TEXT PART...
rejects() {
    printf '%b' "$1" >.nvcctune
    shift
    for part; do refuses "$part" -c k.cu; done
}

@test "a broken file gives its name, the line, the cause and a hint" {
    rejects '\npercision = fast' "$PWD/.nvcctune:2: unknown setting 'percision'" "did you mean 'precision'?"
    rejects 'precision = fats' ".nvcctune:1: unknown precision 'fats'" "did you mean 'fast'?"
    rejects 'profile = h1000' ".nvcctune:1: unknown profile 'h1000'" "did you mean 'h100'?"
    rejects '[file other.cu]\nresults = of' ".nvcctune:2: unknown results value 'of'"
    rejects '[files *.cu]' ":1: unknown section 'files'" "did you mean 'file'?"
    rejects '[file]' ':1: [file] needs a pattern'
    rejects '[gpu h100' ':1: this section'
    rejects '# fine\nprecision fast' ':2: this line is not KEY = VALUE'
    rejects 'precision =' ':1: precision has no value'
    rejects 'host = safe\n-lineinfo' ":2: '-lineinfo' is not under a flags setting"
    rejects 'flags = -DA="b' ':1: a quote is not closed'
    rejects 'flags = -std' ':1: -std needs a value'
    rejects '[gpu h100]\nprofile = t4' ':2: profile decides which [gpu] sections apply'
    rejects '\xFF\xFEh\0o\0' 'UTF-16' 'save it as UTF-8'
}

@test "a broken file compiles nothing" {
    write_program k.cu
    echo 'host = fastest' >.nvcctune
    run -1 nvcc-tuned -c k.cu
    [ ! -e k.o ]
}

@test "a bad variable is named" {
    NVCC_TUNED_LEGACY_ARCH=drop refuses "NVCC_TUNED_LEGACY_ARCH: unknown legacy-arch value 'drop'" k.cu
}

@test "[tune] is left to the tuner" {
    printf '[tune]\nanything = at all\n' >.nvcctune
    equals "$(added -c k.cu)" '-O3'
}

@test "the launcher goes before nvcc" {
    run -0 nvcc-tuned --tuned-print --tuned-launcher=ccache -c k.cu
    equals "$output" "ccache $REAL_NVCC -c k.cu -O3"
}
