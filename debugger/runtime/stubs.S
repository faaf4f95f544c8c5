// The parts of the runtime that depend on exact registers.
#include <sys/syscall.h>

.macro label name
  .globl \name
  .hidden \name
\name:
.endm

.macro function name
  .type \name, @function
  label \name
  .cfi_startproc
.endm

.macro end name
  .cfi_endproc
  .size \name, . - \name
.endm

.text

function breakpathSystemCall
  mov %rdi, %rax
  mov %rsi, %rdi
  mov %rdx, %rsi
  mov %rcx, %rdx
  mov %r8, %r10
  mov %r9, %r8
  mov 8(%rsp), %r9
  syscall
label breakpathAfterSystemCall
  ret
end breakpathSystemCall

// Unwinders know a signal frame by these very instructions, if no table covers them.
  nop
label breakpathSignalReturn
  movq $SYS_rt_sigreturn, %rax
  syscall

// An input function's stub has pushed its number. An optimising compiler may count on registers
// that the replaced function left alone, so only the results change.
function breakpathServeInput
  .cfi_def_cfa_offset 16
  .irp register, rcx, rdx, rsi, rdi, r8, r9, r10, r11
  push %\register
  .cfi_adjust_cfa_offset 8
  .endr
  mov 64(%rsp), %edi
  call breakpathNextInput
  movq %rax, %xmm0
  .irp register, r11, r10, r9, r8, rdi, rsi, rdx, rcx
  pop %\register
  .cfi_adjust_cfa_offset -8
  .endr
  add $8, %rsp
  .cfi_adjust_cfa_offset -8
  ret
end breakpathServeInput

function breakpathPause
  int3
label breakpathStopped
  ret
end breakpathPause

function breakpathStop
  push %rbp
  .cfi_def_cfa_offset 16
  .cfi_offset %rbp, -16
  mov %rsp, %rbp
  .cfi_def_cfa_register %rbp
1:
  call breakpathPause
  jmp 1b
end breakpathStop

.section .note.GNU-stack, "", @progbits
