// Classifies a date that is given as a count of days. Its conditions are full of divisions.
// run: --stdin 2 --coverage path
// edit: return 11; => return 12;
// edit: day == 13 => day == 14
// edit: year > 100 => year > 120
// edit: month == 11 => month == 10
#include <unistd.h>

int main(void) {
  unsigned short days;
  if (read(0, &days, sizeof days) != sizeof days) return 0;
  unsigned year = (4u * days + 3) / 1461;
  unsigned short ofYear = days - 1461 * year / 4;
  unsigned short month = (unsigned short)(5 * ofYear + 2) / 153;
  unsigned short day = ofYear - (unsigned short)(153 * month + 2) / 5 + 1;
  int kind = 0;
  if (year % 4 == 3) kind += 1;
  if (days % 7 == 2) kind += 2;
  if (kind == 3 && day > 31) return 11;
  if (kind == 2 && day == 13) return 10;
  if (kind == 3 && month == 11 && day == 29) return year > 100 ? 9 : 8;
  return kind;
}
