// Jumps to the address in `jump`, which at first is `unbound`. No argument is passed in r11.
.macro trampoline jump, unbound
    jmp qword ptr [rip + \jump]
\unbound:
    lea r11, [rip + \jump]
    jmp python_capi_pyo3_first_call
.endm

// Calls `bind` with the `Jump` in r11, and jumps to its result with every argument as it was. rax counts
// the floating-point arguments of a variadic call.
.pushsection .text.python_capi_pyo3_first_call, "ax", %progbits
python_capi_pyo3_first_call:
    .cfi_startproc
    .irp register, rax, rdi, rsi, rdx, rcx, r8, r9
        push \register
        .cfi_adjust_cfa_offset 8
    .endr
    sub rsp, 128
    .cfi_adjust_cfa_offset 128
    .irp n, 0, 1, 2, 3, 4, 5, 6, 7
        movups [rsp + 16 * \n], xmm\n
    .endr

    mov rdi, r11
    call {bind}
    mov r11, rax

    .irp n, 0, 1, 2, 3, 4, 5, 6, 7
        movups xmm\n, [rsp + 16 * \n]
    .endr
    add rsp, 128
    .cfi_adjust_cfa_offset -128
    .irp register, r9, r8, rcx, rdx, rsi, rdi, rax
        pop \register
        .cfi_adjust_cfa_offset -8
    .endr
    jmp r11
    .cfi_endproc
.popsection
