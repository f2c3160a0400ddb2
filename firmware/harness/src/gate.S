/* See gate.h. The meter opens a call at sandbox_enter and closes it at sandbox_trap. The engine
 * can execute neither. */
    .syntax unified
    .thumb

    .equ CONTROL_UNPRIVILEGED_PSP, 3
    .equ EXC_RETURN_USED_PSP, 4
    .equ EXC_RETURN_THREAD_MSP, 0xFFFFFFF9
    .equ EXCEPTION_HARD_FAULT, 3
    .equ XPSR_THUMB, 0x01000000
    .equ FRAME_BYTES, 32
    .equ FRAME_PC, 24

    .text
    .global sandbox_enter
    .type sandbox_enter, %function
sandbox_enter:
    push    {r3-r11, lr}            /* r3 keeps the stack aligned to 8 bytes. */
    mov     r12, r1
    mov     r0, r2
    mov     r1, r3
    movs    r2, #CONTROL_UNPRIVILEGED_PSP
    .irp register, r3, r4, r5, r6, r7, r8, r9, r10, r11
    mov     \register, #0           /* Nothing of the harness is left for the engine to see. */
    .endr
    b       gate_call
resume:
    pop     {r3-r11, pc}
    .size sandbox_enter, . - sandbox_enter

    .global sandbox_trap
    .type sandbox_trap, %function
sandbox_trap:
    mrs     r0, ipsr
    tst     lr, #EXC_RETURN_USED_PSP
    beq     from_harness
    movs    r1, #0
    msr     control, r1
    /* Return through a new frame, to `resume`, with the exception's number in r0. */
    sub     sp, #FRAME_BYTES
    str     r0, [sp]
    ldr     r1, =resume
    mov     r2, #XPSR_THUMB
    strd    r1, r2, [sp, #FRAME_PC]
    ldr     lr, =EXC_RETURN_THREAD_MSP
    bx      lr
from_harness:
    cmp     r0, #EXCEPTION_HARD_FAULT
    beq     harness_fault
    /* Left pending by a call that something else ended first, or a watchdog not yet stopped. */
    b       board_watchdog_stop
harness_fault:
    b       system_reset
    .size sandbox_trap, . - sandbox_trap

/* The only harness code that the engine may execute. Jumping into it gains nothing: MSR is ignored
 * without privilege, and the SVC ends the call. */
    .section .gate, "ax", %progbits
    .type gate_call, %function
gate_call:
    msr     control, r2
    isb
    blx     r12
    /* The SVC's frame goes to the mailbox, so that it does not count as the engine's stack. */
    ldr     r0, =mailbox_end
    mov     sp, r0
    svc     #0
    .global gate_returned
gate_returned:
    udf     #0
    .size gate_call, . - gate_call
