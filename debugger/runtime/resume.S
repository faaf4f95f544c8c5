// Where the debugger points the process after a rewind. Setting the one register rip through LLDB
// is much cheaper than setting them all.
//
// If the process was stopped inside a system call, the kernel moves rip two bytes back in order to
// repeat it. Hence the padding before each entry.

.text
.globl breakpathResume, breakpathResumeEnd, breakpathRunRemoteCalls
.hidden breakpathResume, breakpathResumeEnd, breakpathRunRemoteCalls

// Pops the ResumeFrame at the start of Control.
  nop
  nop
breakpathResume:
  movabs $0x220000000000, %rsp
  fxrstor64 (%rsp)
  add $512, %rsp
  .irp register, rax, rdx, rcx, rbx, rsi, rdi, rbp, r8, r8, r9, r10, r11, r12, r13, r14, r15
  pop %\register
  .endr
  iretq
breakpathResumeEnd:

// The program's stack may be exhausted or smashed.
  nop
  nop
breakpathRunRemoteCalls:
  lea remoteCallStackTop(%rip), %rsp
  cld
  call breakpathDoRemoteCalls

.bss
.balign 16
  .skip 1024
remoteCallStackTop:

.section .note.GNU-stack, "", @progbits
