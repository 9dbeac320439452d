"""Prints the tallies of a profile, read as docs/profile-format.md defines it."""
import struct
import sys
from pathlib import Path


def number(word: str) -> float:
    value: float = struct.unpack(">d", bytes.fromhex(word))[0]
    return value


def checksum(text: str) -> int:
    state = 0xcbf29ce484222325
    for byte in text.encode():
        state = (state ^ byte) * 0x100000001b3 % 2**64
    return state


for block in Path(sys.argv[1]).read_text().split("taffo-profile 1\n")[1:]:
    body, _, end = block.rpartition("end ")
    if checksum("taffo-profile 1\n" + body) != int(end, 16):
        sys.exit("wrong checksum")
    lines = [line.split() for line in body.splitlines()]
    functions, contexts, sites, tallies = ([line[1:] for line in lines if line[0] == tag]
                                           for tag in ("function", "context", "site", "tally"))
    print("block")
    for index, flags, count, lo, hi, *rest in tallies:
        context, _, _, _, kind, _ = sites[int(index, 16)]
        print(functions[int(contexts[int(context)][0])][0], kind, f"count {int(count, 16)}",
              f"range {number(lo):g} {number(hi):g} flags {int(flags, 16)}")
