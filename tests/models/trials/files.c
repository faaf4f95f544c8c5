#include "trial.h"

#include "scan_formats.h"

static FILE *file;
static int ends[2];

static void writeOnce(void) {
  switch (below(4)) {
  case 0: TRY(fprintf(file, "%d,", (signed char)knownByte(anyBits()))); break;
  case 1: TRY(fputs(knownText(anyText("12 a\n", 5)), file)); break;
  case 2: TRY(fputc(knownByte('0' + below(10)), file)); break;
  default: TRY(fwrite(knownText("7 8\n9"), 1, small(5), file));
  }
}

static void readOnce(void) {
  char *buffer = target();
  switch (below(4)) {
  case 0: TRY(fread(buffer, 1, small(6), file)); break;
  case 1: TRY_POINTER(fgets(buffer, 6, file), buffer); break;
  case 2: TRY(fgetc(file)); break;
  default: TRY(fscanf(file, "%d", buffer));
  }
  TRY(feof(file)), TRY(ferror(file));
}

static void trial(unsigned round) {
  if (round == 0) file = tmpfile(), pipe(ends);
  TRY(below(2) ? fseek(file, 0, SEEK_END) : fseek(file, 0, SEEK_SET));
  if (round < 5) writeOnce();
  TRY(ftell(file)), TRY(fflush(file));
  if (below(3)) rewind(file);
  for (unsigned count = below(4); count > 0; --count) readOnce();
  TRY(ftell(file));

  const unsigned count = 1 + below(3);
  TRY(write(ends[1], knownText(anyText("abc", 4)), knownByte(count) & 3));
  TRY(read(ends[0], target(), 1 + small(4)));
  TRY(pread(0, target(), small(6), small(20)));
}
