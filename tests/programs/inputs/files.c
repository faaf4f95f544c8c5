// Each opening of a file has its own place in it, which copies of a descriptor share.
// run: --stdin 1 --file data/in.bin:0..6
// expect: complete
#include <assert.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static void through_stdio(void) {
  char line[8], small[3];
  FILE* file = fopen("data/in.bin", "r");
  const int first = fgetc(file);
  fseek(file, 0, SEEK_END);
  const long size = ftell(file);
  rewind(file);
  if (first == 'L' && fgets(line, sizeof line, file)) assert(line[1] != '!'); // BUG: assertion
  if (first == 'B') fread(small, 1, size, file); // BUG: out-of-bounds-write
  fclose(file);
}

static int through_descriptors(void) {
  unsigned char bytes[3] = {0};
  struct stat by_name, opened;
  const int one = open("data/in.bin", O_RDONLY), other = open("data/in.bin", O_RDONLY);
  const int copy = dup(one);
  stat("data/in.bin", &by_name);
  fstat(one, &opened);
  assert(S_ISREG(opened.st_mode) && opened.st_size == by_name.st_size);
  read(one, bytes, 1);
  close(one);
  read(copy, bytes + 1, 1);
  read(other, bytes + 2, 1);
  assert(bytes[0] == bytes[2]);
  if (opened.st_size == 5) return 100 / (bytes[1] - bytes[0] - 7); // BUG: division-by-zero
  return 0;
}

int main(void) {
  if (getchar() == 'd') return through_descriptors();
  through_stdio();
  return 0;
}
