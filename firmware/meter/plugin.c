/* A QEMU plugin that counts the cycles and the stack of every call into the engine.
 *
 * A block of straight-line code is priced once, when QEMU translates it. Running it then costs one
 * callback, which adds that price and the cost of getting there from the block before.
 */
#include "options.h"
#include "qemu_api.h"
#include "timing.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { CALL_KINDS = 4 };

/* An honest call passes through the gate in this many blocks. Any more are the engine's doing. */
enum { FREE_GATE_BLOCKS = 4 };

typedef struct block {
    uint32_t start, end;
    uint32_t cycles;
    uint64_t spent_cycles;
    instruction_t first, last;
    struct block *next;
} block_t;

static options_t options;
static block_t *blocks;

static struct {
    struct qemu_plugin_register *r0, *sp;
    GByteArray *buffer;
} cpu;

static struct {
    bool open;
    uint32_t kind;
    uint64_t cycles;
    uint64_t cap_cycles; /* The nearer of the two caps. */
    unsigned gate_blocks;
    block_t *previous;
} call;

static struct {
    uint64_t calls;
    uint64_t total_cycles;
    uint64_t longest_cycles[CALL_KINDS];
    uint32_t lowest_sp;
    uint32_t pc; /* The start of the engine's latest block. */
} drive;

static void close_call(void) {
    if (!call.open)
        return;
    call.open = false;
    drive.total_cycles += call.cycles;
    if (call.cycles > drive.longest_cycles[call.kind])
        drive.longest_cycles[call.kind] = call.cycles;
}

static void write_report(const char *stop) {
    close_call();
    FILE *out = fdopen((int)options.report_fd, "w");
    if (!out) {
        perror("meter: report_fd");
        _exit(EXIT_FAILURE);
    }
    fprintf(out, "{\"stop\": \"%s\", \"calls\": %" PRIu64 ", \"pc\": %" PRIu32, stop, drive.calls,
            drive.pc);
    fprintf(out, ", \"stack_bytes\": %" PRIu64, options.stack_end - drive.lowest_sp);
    fprintf(out, ", \"total_cycles\": %" PRIu64 ", \"longest_cycles\": [", drive.total_cycles);
    for (int kind = 0; kind < CALL_KINDS; kind++)
        fprintf(out, "%s%" PRIu64, kind ? ", " : "", drive.longest_cycles[kind]);
    fprintf(out, "], \"blocks\": [");
    for (const block_t *block = blocks; block; block = block->next)
        fprintf(out, "[%" PRIu32 ", %" PRIu64 "]%s", block->start, block->spent_cycles,
                block->next ? ", " : "");
    fprintf(out, "]}\n");
    fclose(out);
}

static void note_stack_use(uint32_t address) {
    if (address < drive.lowest_sp)
        drive.lowest_sp = address;
}

/* The harness does this at the end of a drive, but a stopped one never gets there. */
static void read_stack_paint(void) {
    size_t bytes = options.stack_end - options.stack_start;
    if (!qemu_plugin_read_memory_vaddr(options.stack_start, cpu.buffer, bytes))
        return;
    uint32_t paint = (uint32_t)options.stack_paint;
    size_t offset = 0;
    while (offset < bytes && memcmp(cpu.buffer->data + offset, &paint, sizeof paint) == 0)
        offset += sizeof paint;
    note_stack_use((uint32_t)(options.stack_start + offset));
}

static _Noreturn void stop_drive(const char *reason) {
    read_stack_paint();
    write_report(reason);
    _exit(EXIT_SUCCESS);
}

static uint32_t read_register(struct qemu_plugin_register *handle) {
    uint32_t value;
    cpu.buffer->len = 0;
    if (qemu_plugin_read_register(handle, cpu.buffer) != sizeof value) {
        fprintf(stderr, "meter: cannot read a register\n");
        _exit(EXIT_FAILURE);
    }
    memcpy(&value, cpu.buffer->data, sizeof value);
    return value;
}

static void check_sp(void) {
    uint32_t sp = read_register(cpu.sp);
    if (sp > options.stack_end)
        stop_drive("stack-moved");
    note_stack_use(sp);
    if (sp < options.stack_start)
        stop_drive("stack-overflow");
}

static void charge(block_t *block, int cycles) {
    block->spent_cycles += (uint64_t)cycles;
    call.cycles += (uint64_t)cycles;
}

/* A block ends at every branch, so one was taken exactly if the next block is elsewhere. */
static void leave_previous(const block_t *next) {
    block_t *previous = call.previous;
    if (!previous)
        return;
    charge(previous, previous->end == next->start
                         ? timing_pair_cycles(&previous->last, &next->first)
                         : TIMING_REFILL_CYCLES);
    if (previous->last.may_set_sp)
        check_sp();
}

static void on_engine_block(unsigned vcpu, void *userdata) {
    (void)vcpu;
    block_t *block = userdata;
    leave_previous(block);
    call.previous = block;
    drive.pc = block->start;
    charge(block, (int)block->cycles);
    if (call.cycles > call.cap_cycles)
        stop_drive(call.cycles > options.call_cap ? "call-cap" : "total-cap");
}

static void on_gate_block(unsigned vcpu, void *userdata) {
    if (++call.gate_blocks > FREE_GATE_BLOCKS) {
        on_engine_block(vcpu, userdata);
        return;
    }
    leave_previous(userdata);
    call.previous = NULL;
}

static void on_sp_set(unsigned vcpu, void *userdata) {
    (void)vcpu, (void)userdata;
    check_sp();
}

static void on_sleep(unsigned vcpu, void *userdata) {
    (void)vcpu, (void)userdata;
    stop_drive("sleep");
}

static void on_enter(unsigned vcpu, void *userdata) {
    (void)vcpu, (void)userdata;
    uint64_t left_cycles =
        options.total_cap > drive.total_cycles ? options.total_cap - drive.total_cycles : 0;
    drive.calls++;
    call.open = true;
    call.kind = read_register(cpu.r0) % CALL_KINDS;
    call.cycles = 0;
    call.cap_cycles = left_cycles < options.call_cap ? left_cycles : options.call_cap;
    call.gate_blocks = 0;
    call.previous = NULL;
}

static void on_trap(unsigned vcpu, void *userdata) {
    (void)vcpu, (void)userdata;
    close_call();
}

static block_t *price_block(struct qemu_plugin_tb *tb, bool watch_instructions) {
    block_t *block = calloc(1, sizeof *block);
    if (!block)
        abort();
    block->start = block->end = (uint32_t)qemu_plugin_tb_vaddr(tb);
    for (size_t i = 0; i < qemu_plugin_tb_n_insns(tb); i++) {
        struct qemu_plugin_insn *insn = qemu_plugin_tb_get_insn(tb, i);
        uint16_t halfwords[2] = {0};
        qemu_plugin_insn_data(insn, halfwords, sizeof halfwords);
        instruction_t op = timing_decode(halfwords[0], halfwords[1]);
        /* Callbacks run before their instruction, so SP is read at the one after. */
        if (watch_instructions && block->last.may_set_sp)
            qemu_plugin_register_vcpu_insn_exec_cb(insn, on_sp_set, QEMU_PLUGIN_CB_R_REGS, NULL);
        if (watch_instructions && op.sleeps)
            qemu_plugin_register_vcpu_insn_exec_cb(insn, on_sleep, QEMU_PLUGIN_CB_R_REGS, NULL);
        if (i == 0)
            block->first = op;
        block->cycles += (uint32_t)(op.cycles + timing_pair_cycles(&block->last, &op));
        block->end += op.bytes;
        block->last = op;
    }
    block->next = blocks;
    blocks = block;
    return block;
}

static void on_translate(qemu_plugin_id_t id, struct qemu_plugin_tb *tb) {
    (void)id;
    uint64_t pc = qemu_plugin_tb_vaddr(tb);
    const enum qemu_plugin_cb_flags flags = QEMU_PLUGIN_CB_R_REGS;
    if (pc == options.enter)
        qemu_plugin_register_vcpu_tb_exec_cb(tb, on_enter, flags, NULL);
    else if (pc == options.trap)
        qemu_plugin_register_vcpu_tb_exec_cb(tb, on_trap, flags, NULL);
    else if (pc >= options.gate_start && pc < options.gate_end)
        qemu_plugin_register_vcpu_tb_exec_cb(tb, on_gate_block, flags, price_block(tb, false));
    else if (pc >= options.code_start && pc < options.code_end)
        qemu_plugin_register_vcpu_tb_exec_cb(tb, on_engine_block, flags, price_block(tb, true));
}

static void on_vcpu_init(qemu_plugin_id_t id, unsigned vcpu) {
    (void)id, (void)vcpu;
    GArray *registers = qemu_plugin_get_registers();
    const qemu_plugin_reg_descriptor *descriptors = registers->data;
    for (unsigned i = 0; i < registers->len; i++) {
        if (strcmp(descriptors[i].name, "r0") == 0)
            cpu.r0 = descriptors[i].handle;
        else if (strcmp(descriptors[i].name, "sp") == 0)
            cpu.sp = descriptors[i].handle;
    }
    g_array_free(registers, true);
    cpu.buffer = g_byte_array_new();
}

static void on_exit_qemu(qemu_plugin_id_t id, void *userdata) {
    (void)id, (void)userdata;
    write_report("none");
}

QEMU_EXPORT int qemu_plugin_version = QEMU_API_VERSION;

QEMU_EXPORT int qemu_plugin_install(qemu_plugin_id_t id, const void *info, int argc, char **argv) {
    (void)info;
    if (!options_parse(&options, argc, argv))
        return -1;
    drive.lowest_sp = (uint32_t)options.stack_end;
    qemu_plugin_register_vcpu_init_cb(id, on_vcpu_init);
    qemu_plugin_register_vcpu_tb_trans_cb(id, on_translate);
    qemu_plugin_register_atexit_cb(id, on_exit_qemu, NULL);
    return 0;
}
