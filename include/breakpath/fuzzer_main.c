/* A main function for a libFuzzer harness. Its data is standard input, in a heap block of exactly
   that size. Compile it with the harness, at -g -O0, as C or C++ of any standard. */
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/types.h>
#include <unistd.h>

#ifdef __cplusplus
extern "C" {
#endif

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size);
int LLVMFuzzerInitialize(int* argc, char*** argv);
size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t greatest);

/* The harness's own takes the place of this one. */
__attribute__((weak)) int LLVMFuzzerInitialize(int* argc, char*** argv) {
  (void)argc;
  (void)argv;
  return 0;
}

/* A custom mutator needs it in order to link. breakpath calls no mutator. */
__attribute__((weak)) size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t greatest) {
  (void)data;
  (void)greatest;
  return size;
}

#ifdef __cplusplus
}
#endif

int main(int argc, char** argv) {
  off_t size = lseek(STDIN_FILENO, 0, SEEK_END);
  uint8_t* data;
  /* breakpath always gives it a file, but a shell may give it a pipe. */
  if (lseek(STDIN_FILENO, 0, SEEK_SET) != 0) return 2;
  LLVMFuzzerInitialize(&argc, &argv);
  data = (uint8_t*)malloc((size_t)size);
  if (read(STDIN_FILENO, data, (size_t)size) != size) return 2;
  LLVMFuzzerTestOneInput(data, (size_t)size);
  free(data);
  return 0;
}
