// Jumps to the address in `jump`, which at first is `unbound`. No argument is passed in x9 or x17.
// The load acquires, so a thread that sees the real function also sees the copied variables.
.macro trampoline jump, unbound
    adrp x9, \jump
    add x9, x9, :lo12:\jump
    ldar x17, [x9]
    br x17
\unbound:
    b python_capi_pyo3_first_call
.endm

// Calls `bind` with the `Jump` in x9, and jumps to its result with every argument as it was. x8 points
// to the space for a struct that is returned.
.pushsection .text.python_capi_pyo3_first_call, "ax", %progbits
    .balign 4
python_capi_pyo3_first_call:
    .cfi_startproc
    stp x8, x30, [sp, -208]!
    .cfi_adjust_cfa_offset 208
    .cfi_rel_offset x30, 8
    .irp n, 0, 1, 2, 3, 4, 5, 6, 7
        str x\n, [sp, 16 + 8 * \n]
        str q\n, [sp, 80 + 16 * \n]
    .endr

    mov x0, x9
    bl {bind}
    mov x17, x0

    .irp n, 0, 1, 2, 3, 4, 5, 6, 7
        ldr x\n, [sp, 16 + 8 * \n]
        ldr q\n, [sp, 80 + 16 * \n]
    .endr
    ldp x8, x30, [sp], 208
    .cfi_adjust_cfa_offset -208
    .cfi_restore x30
    br x17
    .cfi_endproc
.popsection
