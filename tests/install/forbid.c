// forbid ptrace|personality PROGRAM...: runs it as in a container that refuses that system call.
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

int main(int count, char** words) {
  if (count < 3) return 125;
  const unsigned call = strcmp(words[1], "ptrace") == 0 ? SYS_ptrace : SYS_personality;
  struct sock_filter refusal[] = {{BPF_LD | BPF_W | BPF_ABS},
                                  {BPF_JMP | BPF_JEQ | BPF_K, 1, 0, call},
                                  {BPF_RET | BPF_K, .k = SECCOMP_RET_ALLOW},
                                  {BPF_RET | BPF_K, .k = SECCOMP_RET_ERRNO | EPERM}};
  const struct sock_fprog filter = {sizeof refusal / sizeof *refusal, refusal};
  if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) || prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter))
    return 125;
  execvp(words[2], words + 2);
  return 127;
}
