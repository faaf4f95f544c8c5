// Input stays input on its way through a mapping, a reopened stream, a pipe and a new folder.
// run: --stdin 2 --file level.txt:0..2
// expect: complete
#include <assert.h>
#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static int isListed(const char *folder, const char *name) {
  int count = 0;
  DIR *listing = opendir(folder);
  for (struct dirent *entry; (entry = readdir(listing));) count += !strcmp(entry->d_name, name);
  return closedir(listing), count == 1;
}

static int throughFolder(int byte) {
  assert(!mkdir("made", 0755) && isListed(".", "made") && !chdir("made"));
  FILE *file = fopen("saved", "w");
  fputc(byte, file), fclose(file);
  assert(!chdir("..") && !rename("made/saved", "moved") && !isListed("made", "saved") && !rmdir("made"));
  return fgetc(fopen("moved", "r"));
}

static int throughPipe(unsigned char byte) {
  int ends[2];
  assert(!pipe(ends) && write(ends[1], &byte, 1) == 1 && !close(ends[1]));
  return getc(fdopen(ends[0], "r"));
}

static int mapped(void) {
  struct stat about;
  const int file = open("level.txt", O_RDONLY);
  if (fstat(file, &about) || about.st_size == 0) return 0;
  char *bytes = mmap(NULL, about.st_size, PROT_READ, MAP_PRIVATE, file, 0);
  const int last = bytes[about.st_size - 1];
  return munmap(bytes, about.st_size), last;
}

int main(void) {
  unsigned char choice = 0;
  pread(0, &choice, 1, 1);
  if (choice == 'f') return 9 / (throughFolder(getchar()) - 'F'); // BUG: division-by-zero
  if (choice == 'p') return 9 / (throughPipe(getc(fdopen(0, "r"))) - 'P'); // BUG: division-by-zero
  if (choice == 'm') return 9 / (mapped() - 'M'); // BUG: division-by-zero
  if (choice == 'd') return 9 / (getc(fopen("/dev/stdin", "r")) - 'D'); // BUG: division-by-zero
  if (choice == 'r' && freopen("level.txt", "r", stdin)) return 9 / (getchar() - 'R'); // BUG: division-by-zero
  return 0;
}
