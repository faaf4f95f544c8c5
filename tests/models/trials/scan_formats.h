// Random `scanf` formats and texts to match.
static const char* anyScanFormat(void) {
  static const char* const directives[] = {
      "%d",      "%d",     "%i",     "%u",  "%x",  "%o",    "%hhd",   "%hx",   "%ld",
      "%lu",     "%li",    "%2d",    "%1i", "%3x", "%2i",   "%*d",    "%s",    "%3s",
      "%*s",     "%c",     "%3c",    " %c", "%n",  " %hhn", "%[0-7]", "%[^,]", "%2[a-]",
      "%[]1x-]", "%*[ ,]", "%[9-0]", ",",   " ,",  " ",     "%%",     "0x"};
  static char format[ROOM];
  format[0] = 0;
  for (unsigned count = 1 + below(4); count > 0; --count) strcat(format, PICK(directives));
  return format;
}

static const char* anyScanText(void) {
  static const char* const words[] = {"12", "7",   "-3", "+",    "0", "0x1f",
                                      "0x", "019", "0b", "0b11", "a", " ",
                                      " ",  " ",   "\n", ",",    "%", "99999999999999999999"};
  static char text[ROOM * 2];
  text[0] = 0;
  for (unsigned count = below(7); count > 0 && strlen(text) < 20; --count)
    strcat(text, PICK(words));
  return text;
}

static char* target(void) { return memset(malloc(2 * ROOM), '#', 2 * ROOM); }
#define TARGETS target(), target(), target(), target()
