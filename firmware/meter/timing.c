/* The encodings are those of the ARMv7-M Architecture Reference Manual, chapters A5 and A6.
 * Whatever is not singled out takes one cycle, or is undefined and faults. */
#include "timing.h"

enum { SP = 13, PC = 15 };
enum { ACCESS_CYCLES = 2, DIVIDE_CYCLES = 12, FLOAT_MAC_CYCLES = 3, FLOAT_DIVIDE_CYCLES = 14 };
enum { SPECIAL_REGISTER_CYCLES = 2, HINT_WFE = 2, HINT_WFI = 3 };

static unsigned bits(unsigned value, int high, int low) {
    return (value >> low) & ((1u << (high - low + 1)) - 1);
}

static bool bit(unsigned value, int index) {
    return bits(value, index, index);
}

static uint32_t mask(unsigned reg) {
    return 1u << reg;
}

static uint8_t list_cycles(unsigned register_list) {
    return (uint8_t)(1 + __builtin_popcount(register_list));
}

static void load(instruction_t *op, unsigned target, uint32_t address_inputs) {
    op->cycles = ACCESS_CYCLES;
    op->may_set_sp |= target == SP;
    if (target != PC) {
        op->can_overlap_load = true;
        op->address_inputs = (uint16_t)address_inputs;
        op->loaded = (uint16_t)mask(target);
    }
}

/* A store with an immediate offset takes one cycle, and needs no decoding. */
static void store_indexed(instruction_t *op, uint32_t address_inputs) {
    op->cycles = ACCESS_CYCLES;
    op->can_overlap_load = true;
    op->address_inputs = (uint16_t)address_inputs;
}

static void decode_narrow(instruction_t *op, unsigned code) {
    unsigned target = bits(code, 2, 0);
    uint32_t base = mask(bits(code, 5, 3));
    if ((code & 0xFD00) == 0x4400) { /* ADD and MOV to any register */
        op->may_set_sp = (bits(code, 7, 7) << 3 | target) == SP;
    } else if ((code & 0xF800) == 0x4800) { /* LDR literal */
        load(op, bits(code, 10, 8), 0);
    } else if ((code & 0xF000) == 0x5000) { /* register offset */
        if (bits(code, 11, 9) <= 2)
            store_indexed(op, base | mask(bits(code, 8, 6)));
        else
            load(op, target, base | mask(bits(code, 8, 6)));
    } else if ((code & 0xE800) == 0x6800 || (code & 0xF800) == 0x8800) { /* immediate offset */
        load(op, target, base);
    } else if ((code & 0xF800) == 0x9800) { /* LDR from SP */
        load(op, bits(code, 10, 8), mask(SP));
    } else if ((code & 0xFF00) == 0xB000) { /* ADD SP, SUB SP */
        op->may_set_sp = true;
    } else if ((code & 0xF600) == 0xB400) { /* PUSH, POP */
        op->cycles = list_cycles(bits(code, 8, 0));
    } else if ((code & 0xFFE0) == 0xB660) { /* CPS */
        op->cycles = SPECIAL_REGISTER_CYCLES;
    } else if ((code & 0xFF00) == 0xBF00) { /* IT, hints */
        op->is_it = bits(code, 3, 0) != 0;
        op->sleeps = bits(code, 7, 0) == HINT_WFE << 4 || bits(code, 7, 0) == HINT_WFI << 4;
    } else if ((code & 0xF000) == 0xC000) { /* LDM, STM */
        op->cycles = list_cycles(bits(code, 7, 0));
    }
}

static void decode_single_access(instruction_t *op, unsigned first, unsigned second) {
    unsigned base = bits(first, 3, 0);
    bool short_form = !bit(first, 7) && base != PC;
    bool indexed = short_form && !bit(second, 11);
    bool writes_back = short_form && bit(second, 11) && bit(second, 8);
    uint32_t address_inputs = mask(base) | (indexed ? mask(bits(second, 3, 0)) : 0);
    op->may_set_sp = writes_back && base == SP;
    if (bit(first, 4))
        load(op, bits(second, 15, 12), address_inputs);
    else if (indexed)
        store_indexed(op, address_inputs);
}

static void decode_dual_or_exclusive(instruction_t *op, unsigned first, unsigned second) {
    bool dual = bit(first, 8) || bit(first, 5);
    op->cycles = dual ? 3 : ACCESS_CYCLES; /* LDRD, STRD; else LDREX, STREX, TBB, TBH */
    op->may_set_sp = bits(second, 15, 12) == SP || bits(second, 11, 8) == SP ||
                     (dual ? bit(first, 5) && bits(first, 3, 0) == SP : bits(second, 3, 0) == SP);
}

static void decode_control(instruction_t *op, unsigned first, unsigned second) {
    if ((second & 0x5000) != 0 || (first & 0xFF80) != 0xF380)
        return; /* B, BL */
    if (first == 0xF3AF) {
        op->sleeps = bits(second, 7, 0) == HINT_WFE || bits(second, 7, 0) == HINT_WFI;
    } else if (first == 0xF3BF) {
        if (bits(second, 7, 4) == 6) /* ISB */
            op->cycles = 1 + TIMING_REFILL_CYCLES;
    } else { /* MRS, MSR */
        op->cycles = SPECIAL_REGISTER_CYCLES;
        op->may_set_sp = bits(second, 11, 8) == SP;
    }
}

static uint32_t float_d(unsigned first, unsigned second) {
    return mask(bits(second, 15, 12) << 1 | bits(first, 6, 6));
}

static uint32_t float_n(unsigned first, unsigned second) {
    return mask(bits(first, 3, 0) << 1 | bits(second, 7, 7));
}

static uint32_t float_m(unsigned second) {
    return mask(bits(second, 3, 0) << 1 | bits(second, 5, 5));
}

/* `count` S registers from the one in `lowest`. */
static uint32_t float_range(uint32_t lowest, unsigned count) {
    return count >= 32 ? 0u - lowest : (uint32_t)(((uint64_t)lowest << count) - lowest);
}

static void decode_float_unary(instruction_t *op, unsigned first, unsigned second) {
    uint32_t d = float_d(first, second), m = float_m(second);
    unsigned opcode = bits(first, 3, 0);
    if (!bit(second, 6))
        return;                          /* VMOV immediate */
    if (opcode == 1 && bit(second, 7)) { /* VSQRT */
        op->cycles = FLOAT_DIVIDE_CYCLES;
        op->float_inputs = m;
        op->float_result = d;
    } else if (opcode <= 1) { /* VMOV, VABS, VNEG */
        op->float_inputs = m;
    } else if (opcode == 4 || opcode == 5) { /* VCMP with a register, or with zero */
        op->float_inputs = opcode == 4 ? d | m : d;
    } else { /* VCVT; the fixed-point forms work in place */
        op->float_inputs = (opcode & 0xA) == 0xA ? d : m;
        op->float_result = d;
    }
}

static void decode_float_arithmetic(instruction_t *op, unsigned first, unsigned second) {
    unsigned opcode = bits(first, 7, 7) << 2 | bits(first, 5, 4);
    if (opcode == 7) {
        decode_float_unary(op, first, second);
        return;
    }
    if (opcode == 4)
        op->cycles = FLOAT_DIVIDE_CYCLES;
    else if (opcode != 2 && opcode != 3) /* all but VMUL, VNMUL, VADD and VSUB */
        op->cycles = FLOAT_MAC_CYCLES;
    /* A multiply-accumulate takes its addend a cycle later, so that never stalls it. */
    op->float_inputs = float_n(first, second) | float_m(second);
    op->float_result = float_d(first, second);
}

static void decode_float_transfer(instruction_t *op, unsigned first, unsigned second) {
    bool to_core = bit(first, 4), doubleword = bit(second, 8);
    uint32_t source = 0;
    if (bit(first, 9)) { /* VMOV of one core register, VMRS, VMSR */
        bool status = bits(first, 7, 5) == 7;
        op->cycles = status || doubleword ? 1 : 2;
        if (!status)
            source = doubleword ? mask(bits(first, 3, 0) << 1 | bits(first, 5, 5))
                                : float_n(first, second);
    } else { /* VMOV of two */
        op->cycles = 2;
        op->may_set_sp = bits(first, 3, 0) == SP;
        source = float_range(float_m(second), 2);
    }
    op->may_set_sp |= bits(second, 15, 12) == SP;
    op->float_inputs = to_core ? source : 0;
}

static void decode_float_access(instruction_t *op, unsigned first, unsigned second) {
    bool single = bit(first, 8) && !bit(first, 5); /* VLDR, VSTR; else a list */
    unsigned words = single ? 1 + bits(second, 8, 8) : bits(second, 5, 0);
    op->cycles = (uint8_t)(1 + words);
    if (!bit(first, 4))
        op->float_inputs = float_range(float_d(first, second), words);
}

static void decode_wide(instruction_t *op, unsigned first, unsigned second) {
    if ((first & 0xFE40) == 0xE800) { /* LDM, STM, PUSH, POP */
        op->cycles = list_cycles(second);
        op->may_set_sp = bit(second, SP);
    } else if ((first & 0xFE40) == 0xE840) {
        decode_dual_or_exclusive(op, first, second);
    } else if ((first & 0xFF00) == 0xEE00 && !bit(second, 4)) {
        decode_float_arithmetic(op, first, second);
    } else if ((first & 0xFF00) == 0xEE00 || (first & 0xFFE0) == 0xEC40) {
        decode_float_transfer(op, first, second);
    } else if ((first & 0xFE00) == 0xEC00) {
        decode_float_access(op, first, second);
    } else if ((first & 0xF800) == 0xF000 && bit(second, 15)) {
        decode_control(op, first, second);
    } else if ((first & 0xFE00) == 0xF800) {
        decode_single_access(op, first, second);
    } else { /* data processing and multiplication */
        bool long_result = (first & 0xFF80) == 0xFB80;
        if ((first & 0xFFD0) == 0xFB90) /* SDIV, UDIV */
            op->cycles = DIVIDE_CYCLES;
        op->may_set_sp = bits(second, 11, 8) == SP || (long_result && bits(second, 15, 12) == SP);
    }
}

instruction_t timing_decode(uint16_t first, uint16_t second) {
    instruction_t op = {.bytes = first >= 0xE800 ? 4 : 2, .cycles = 1};
    if (op.bytes == 4)
        decode_wide(&op, first, second);
    else
        decode_narrow(&op, first);
    return op;
}

int timing_pair_cycles(const instruction_t *previous, const instruction_t *next) {
    if (previous->float_result & next->float_inputs)
        return 1;
    if (previous->loaded && next->can_overlap_load && !(previous->loaded & next->address_inputs))
        return -1;
    if (next->is_it && previous->bytes == 2 && !previous->is_it)
        return -1;
    return 0;
}
