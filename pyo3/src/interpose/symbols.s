// What is the same on every processor. `trampoline` and the routine for a first call are not.

// A type object has 400 to 432 bytes today. `variables.rs` checks each size against the library's.
.set OBJECT_SIZE, 1024
.set WORD_SIZE, 8

// Defines the function `name`, and its `Jump` of `functions.rs`. Each has a section of its own, so
// that the linker drops those that nothing calls.
.macro python_function name
    .pushsection .text.python_capi_pyo3.\name, "ax", %progbits
    .globl \name
    .hidden \name
    .type \name, %function
    .balign 4
\name:
    trampoline .Ljump_\name, .Lunbound_\name
    .size \name, . - \name
    .popsection

    .pushsection .data.python_capi_pyo3.\name, "aw", %progbits
    .balign 8
.Ljump_\name:
    .quad .Lunbound_\name, .Lname_\name
.Lname_\name:
    .asciz "\name"
    .popsection
.endm

.pushsection .data.rel.ro.python_capi_pyo3_variables, "aw", %progbits
    .globl python_capi_pyo3_variables
    .hidden python_capi_pyo3_variables
    .balign 8
python_capi_pyo3_variables:
.popsection

// Defines the variable `name`, and adds its `Variable` of `variables.rs` to the array above.
.macro python_variable name, size
    .pushsection .bss.python_capi_pyo3, "aw", %nobits
    .globl \name
    .type \name, %object
    .size \name, \size
    .balign 16
\name:
    .zero \size
    .popsection

    .pushsection .rodata.python_capi_pyo3, "a", %progbits
.Lname_\name:
    .asciz "\name"
    .popsection

    .pushsection .data.rel.ro.python_capi_pyo3_variables, "aw", %progbits
    .quad .Lname_\name, \name, \size
    .popsection
.endm

// Two mistakes in a program's set-up leave a symbol undefined here. Linkers quote its name, or the
// label before the reference, so those say what to do.
.pushsection .data.rel.ro.python_capi_pyo3_abi, "aw", %progbits
    .globl python_capi_pyo3_abi
    .hidden python_capi_pyo3_abi
    .balign 8
python_capi_pyo3_abi:
    .hidden "python-capi-pyo3 needs a build.rs that calls python_capi_pyo3_build::link()"
    .quad "python-capi-pyo3 needs a build.rs that calls python_capi_pyo3_build::link()"

    // Only an executable has `_start`.
    .hidden _start
    .type "python-capi-pyo3 works only in an executable, so keep it out of this cdylib", %function
    .size "python-capi-pyo3 works only in an executable, so keep it out of this cdylib", 8
"python-capi-pyo3 works only in an executable, so keep it out of this cdylib":
    .quad _start
.popsection
