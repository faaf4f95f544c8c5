// Gives a program's `main` one string of bytes: as its standard input, or with -DARGUMENTS=N as up to
// N arguments with zeros between them. The program is compiled with `main`, `exit` and `fclose` renamed to
// those below. FIXED lists its other arguments. With -DSTANDALONE it reads the string itself.
#undef main
#undef exit
#undef fclose
#define _GNU_SOURCE
#include <setjmp.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#ifndef ARGUMENTS
#define ARGUMENTS 0
#endif

enum { mostBytes = 1 << 16, mostWords = 64 };

int subject_main(int argc, char **argv);
static jmp_buf leaving;

_Noreturn void subject_exit(int status) {
  (void)status;
  longjmp(leaving, 1);
}

int subject_fclose(FILE *file) { return fileno(file) <= STDERR_FILENO ? 0 : fclose(file); }

static void serveAsStandardInput(const uint8_t *data, size_t size) {
  static int file = -1;
  if (file < 0) dup2(file = memfd_create("input", 0), STDIN_FILENO);
  fflush(stdin);
  if (pwrite(file, data, size, 0) < 0 || ftruncate(file, (off_t)size) < 0) _exit(2);
  rewind(stdin);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static char text[mostBytes + 1];
  char *words[mostWords] = {"program", FIXED};
  int count = 1;
  while (words[count]) ++count;
  if (ARGUMENTS == 0) serveAsStandardInput(data, size);
  memcpy(text, data, size);
  text[size] = 0;
  for (size_t at = 0, left = ARGUMENTS; at < size && left > 0; at += strlen(text + at) + 1, --left)
    words[count++] = text + at;
  optind = 0;
  if (!setjmp(leaving)) subject_main(count, words);
  return 0;
}

#ifdef STANDALONE
int main(void) {
  static uint8_t data[mostBytes];
  const ssize_t size = read(STDIN_FILENO, data, sizeof data);
  return size < 0 || LLVMFuzzerTestOneInput(data, (size_t)size);
}
#endif
