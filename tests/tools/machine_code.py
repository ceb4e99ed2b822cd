"""Prints the architectures that a program or object holds machine code for."""

import re
import struct
import sys
from pathlib import Path

FATBIN_HEADER = struct.pack("<IHH", 0xBA55ED50, 1, 16)
MACHINE_CODE = 2

data = Path(sys.argv[1]).read_bytes()
found = set()
for fatbin in re.finditer(re.escape(FATBIN_HEADER), data):
    at = fatbin.start() + 16
    end = at + struct.unpack_from("<Q", data, at - 8)[0]
    while at < end <= len(data):
        kind, header, payload, architecture = struct.unpack_from("<H2xIQ12xI", data, at)
        if kind == MACHINE_CODE:
            found.add(architecture)
        at += header + payload
print(*(f"sm_{number}" for number in sorted(found)))
