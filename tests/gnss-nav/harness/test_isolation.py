import pytest

from navharness.emulator import FailureKind, replay
from navharness.layout import ENGINE_FLASH, ENGINE_HEADER, ENGINE_RAM, ENGINE_STACK, GATE, TAPE

MAILBOX = 0x200C0000
FORBIDDEN = {
    "the tape": TAPE.start + 8,
    "the harness's flash": 0x100,
    "the harness's RAM": 0x20000000,
    "its mirror": 0x20400000,
    "its bit-band alias": 0x22000000,
    "the image's header": ENGINE_HEADER.start,
    "the UART": 0x40004000,
    "the watchdog": 0x40000000,
    "the MPU": 0xE000ED94,
    "the reset register": 0xE000ED0C,
    "RAM that it did not declare": ENGINE_RAM.start + 1024,
    "flash that it does not fill": ENGINE_FLASH.start + 4096,
    "the word above the stack": ENGINE_STACK.start + 4096,
}


@pytest.fixture
def failure_of(probe, command, tmp_path):
    return lambda *order: replay(probe, command(*order), tmp_path).failure


@pytest.mark.parametrize("place", FORBIDDEN)
def test_reading_outside_its_memory_faults(failure_of, place):
    failure = failure_of("READ", FORBIDDEN[place])
    assert failure.kind is FailureKind.FAULT
    assert failure.message.startswith("fault in nav_gnss at 0.50 s")
    assert f"{FORBIDDEN[place]:#010x}" in failure.message
    assert "in read_word" in failure.message


def test_its_own_memory_is_open_to_it(failure_of):
    assert failure_of("READ", ENGINE_FLASH.start) is None
    assert failure_of("WRITE", ENGINE_RAM.start + 1020) is None


@pytest.mark.parametrize("address", [ENGINE_FLASH.start, GATE.start, 0xE000ED0C, MAILBOX + 512])
def test_writing_code_registers_or_spare_mailbox_faults(failure_of, address):
    failure = failure_of("WRITE", address)
    assert failure.kind is FailureKind.FAULT
    assert f"{address:#010x}" in failure.message


@pytest.mark.parametrize(
    ("order", "words"),
    [
        (("RUN_RAM",), "may not execute"),
        (("JUMP", 0), "called from"),
        (("JUMP", 0xFFFFFFF9), "may not execute"),
        (("JUMP_WITH_REGISTERS", GATE.start + 12 | 1), "left the stack"),  # Its `mov sp, r0`.
        (("SVC",), "an SVC instruction"),
        (("SEMIHOSTING",), "a breakpoint"),
        (("ASSERT", 0), "a failed assert()"),
        (("CLAIM_PRIVILEGE", TAPE.start), "0x21000000"),
    ],
)
def test_no_instruction_leads_out_of_the_sandbox(failure_of, order, words):
    failure = failure_of(*order)
    assert failure.kind is FailureKind.FAULT
    assert words in failure.message


@pytest.mark.parametrize("marker", ["sandbox_enter", "sandbox_trap"])
def test_jumping_to_the_meters_markers_faults(probe, failure_of, marker):
    failure = failure_of("JUMP", probe.harness_symbols.address_of(marker) | 1)
    assert failure.kind is FailureKind.FAULT


def test_looping_inside_the_gate_is_metered(probe, command, tmp_path):
    stream = command("JUMP_WITH_REGISTERS", GATE.start + 8 | 1)  # Its `blx r12`.
    failure = replay(probe, stream, tmp_path, cycle_cap=100_000).failure
    assert failure.kind is FailureKind.OVER_BUDGET


@pytest.mark.parametrize("act", ["WFI", "WFE"])
def test_sleeping_is_a_hang(failure_of, act):
    failure = failure_of(act)
    assert failure.kind is FailureKind.HANG
    assert "WFI or WFE" in failure.message


@pytest.mark.parametrize("address", [ENGINE_RAM.start + 1024, 0x20001000])
def test_moving_the_stack_elsewhere_counts_as_an_overflow(probe, command, tmp_path, address):
    result = replay(probe, command("SET_SP", address), tmp_path)
    assert result.failure.kind is FailureKind.STACK_OVERFLOW
    assert result.stack_bytes > 4096
