#!/bin/sh
# A folder of src/ may include only itself and the folders before it in this list.
set -eu

folders='base nvcc config gpu code wrap explain replay tune report cli'

cd "${1:-src}"
status=0
allowed=
for folder in $folders; do
    allowed=$allowed${allowed:+|}$folder
    [ -d "$folder" ] || continue
    if grep -rnE '^#[[:space:]]*include[[:space:]]*"[^"]*/' "$folder" | grep -vE "\"($allowed)/[a-z_/]*\.h\""; then
        echo "src/$folder may include only from: $allowed" >&2
        status=1
    fi
done
for folder in */; do
    case " $folders " in
    *" ${folder%/} "*) ;;
    *) echo "src/$folder has no place in the order of $0" >&2 && status=1 ;;
    esac
done
exit $status
