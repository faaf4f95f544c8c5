// Has a library function without a model write over its return address.
#include <netinet/ether.h>
#include <stdio.h>

static void name(void) {
  static const struct ether_addr address = {{0xaa, 0xbb, 0xcc, 0xdd, 0xee, 0xff}};
  char text[4];
  ether_ntoa_r(&address, text);
}

int main(void) {
  if (getchar() == 'm') name();
}
