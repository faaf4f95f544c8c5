#include "trial.h"

#include "scan_formats.h"

char *gets(char *);

static const char contents[] = "12 -7,0x1f a\n\n 019%\xff,99999999999999999999 +\n7 ";
enum { START = sizeof digits, LENGTH = sizeof contents - 1 };

static void holdContents(void) {
  static char seen[LENGTH + 1];
  if (read(0, seen, sizeof seen) != LENGTH || memcmp(seen, contents, LENGTH) != 0) _exit(0);
}

static void readLine(void) {
  size_t size = below(2) ? 0 : 1 + below(8);
  char *line = size ? malloc(size) : NULL;
  TRY(below(2) ? getline(&line, &size, stdin) : getdelim(&line, &size, knownByte(','), stdin));
  record(size), record((long)line);
}

static void readOnce(void) {
  char *buffer = target();
  int byte = 0;
  switch (below(10)) {
  case 0: TRY(fread(buffer, small(4), small(6), stdin)); break;
  case 1: TRY_POINTER(fgets(buffer, (int)small(12) - 1, stdin), buffer); break;
  case 2: TRY_POINTER(gets(buffer), buffer); break;
  case 3: readLine(); break;
  case 4: TRY(byte = getchar()), TRY(ungetc(byte, stdin)); break;
  case 5:
    TRY(byte = getc(stdin));
    if (byte != EOF) TRY(ungetc(knownByte('5'), stdin));
    break;
  case 6: clearerr(stdin), TRY(fgetc(stdin)); break;
  case 7: TRY(fscanf(stdin, anyScanFormat(), TARGETS)); break;
  default: TRY(scanf(anyScanFormat(), TARGETS));
  }
  TRY(feof(stdin)), TRY(ferror(stdin)), TRY(ftell(stdin));
}

static void trial(unsigned round) {
  if (round == 0) holdContents();
  if (round < 6) {
    TRY(lseek(0, round % 2 ? -(long)small(90) : 3 - (long)small(9), 1 + round % 2));
    TRY(read(0, target(), small(9))), TRY(lseek(0, 0, SEEK_CUR));
    return;
  }
  switch (below(8)) {
  case 0: rewind(stdin); break;
  case 1: TRY(fseek(stdin, -(long)small(4), SEEK_CUR)); break;
  case 2: case 3: TRY(fseek(stdin, 2 - (long)small(8), SEEK_END)); break;
  default: TRY(fseek(stdin, START + small(LENGTH), SEEK_SET));
  }
  for (unsigned count = 1 + below(3); count > 0; --count) readOnce();
  if (round == ROUNDS - 1) TRY(fclose(stdin));
}
