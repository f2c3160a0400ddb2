"""The meter's decoder, against the disassembler's reading of newlib and the manual's tables."""

import re
import subprocess

import numpy as np
import pytest

from navharness.layout import COMPILE_FLAGS, METER_DIR

CONDITION = "(eq|ne|cs|cc|mi|pl|vs|vc|hi|ls|ge|lt|gt|le)?"


@pytest.fixture(scope="module")
def decode(host_program):
    program = host_program("decode", METER_DIR / "timing.c")
    return lambda pairs: np.frombuffer(program(np.array(pairs, "<u2").tobytes()), "u1").reshape(
        -1, 3
    )


@pytest.fixture(scope="module")
def newlib():
    """Each distinct instruction: its halfwords, mnemonic and operands."""
    libraries = [
        subprocess.check_output(["arm-none-eabi-gcc", *COMPILE_FLAGS, query], text=True).strip()
        for query in ("-print-file-name=libm.a", "-print-file-name=libc_nano.a")
    ]
    listing = subprocess.check_output(["arm-none-eabi-objdump", "-d", *libraries], text=True)
    line = r":\t([0-9a-f]{4}) ([0-9a-f]{4})? *\t([a-z][\w.]*)\t?([^@;\n]*)"
    return {
        (int(first, 16), int(second or "0", 16)): (4 if second else 2, mnemonic, operands.strip())
        for first, second, mnemonic, operands in re.findall(line, listing)
    }


def words_in_list(operands):
    words = 0
    for item in operands.partition("{")[2].rstrip("}").split(", "):
        first, _, last = item.partition("-")
        count = int(last[1:]) - int(first[1:]) + 1 if last else 1
        words += count * (2 if first[0] == "d" else 1)
    return words


def cycles_in_the_manual(mnemonic, operands):
    def is_one_of(names):
        return re.fullmatch(f"({names}){CONDITION}", mnemonic.partition(".")[0])

    if is_one_of("v?(push|pop|(ld|st)m(ia|db)?)"):
        return 1 + words_in_list(operands)
    if is_one_of("vldr|vstr"):
        return 3 if operands[0] == "d" else 2
    if is_one_of("vmov"):
        return 2 if re.search(r"\b(r\d|sl|fp|ip|lr)\b", operands) else 1
    if is_one_of("str[bh]?"):
        return 2 if re.search(r"\[\w+, [a-z]", operands) else 1
    table = {
        "ldr(s?[bh])?|pld|tb[bh]": 2,
        "ldrd|strd|vn?ml[as]|vfn?m[as]": 3,
        "[su]div": 12,
        "vdiv|vsqrt": 14,
    }
    return next((cycles for names, cycles in table.items() if is_one_of(names)), 1)


def test_every_instruction_of_newlib_gets_its_size_and_the_manuals_cycles(decode, newlib):
    assert len(newlib) > 10_000
    wrong = [
        (mnemonic, operands, int(cycles))
        for (size, mnemonic, operands), (decoded_size, cycles, _) in zip(
            newlib.values(), decode(list(newlib)), strict=True
        )
        if (decoded_size, cycles) != (size, cycles_in_the_manual(mnemonic, operands))
    ]
    assert wrong == []


def test_every_write_to_sp_in_newlib_is_noticed(decode, newlib):
    writes = [
        halfwords
        for halfwords, (_, mnemonic, operands) in newlib.items()
        if re.search(r"^sp,|\[sp, \S+\]!|\[sp\], ", operands) and mnemonic[:3] not in "stm ldm cmp"
    ]
    assert len(writes) > 50
    assert decode(writes)[:, 2].all()


def test_no_encoding_is_free_or_upsets_the_sanitizers(decode):
    firsts = np.concatenate([np.arange(0xE800), np.repeat(np.arange(0xE800, 0x10000), 64)])
    seconds = np.random.default_rng(1).integers(0, 0x10000, len(firsts))
    assert decode(np.column_stack([firsts, seconds]))[:, 1].min() == 1
