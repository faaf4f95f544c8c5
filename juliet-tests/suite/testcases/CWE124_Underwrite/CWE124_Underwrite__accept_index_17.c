// Inside a for loop. A client's request is an index, which may be negative.
#include "std_testcase.h"

#include <arpa/inet.h>
#include <sys/socket.h>
#include <unistd.h>

#ifndef OMITBAD
void bad(void) {
  struct sockaddr_in self = {AF_INET, htons(4000), {htonl(INADDR_LOOPBACK)}};
  int marks[ROOM] = {0};
  int door = socket(AF_INET, SOCK_STREAM, 0);
  if (bind(door, (struct sockaddr*)&self, sizeof self) != 0 || listen(door, 1) != 0) return;
  for (int served = 0; served < 1; ++served) {
    char request[8] = "";
    recv(accept(door, NULL, NULL), request, sizeof request - 1, 0);
    int index = atoi(request);
    if (index < ROOM) marks[index] = 1;
  }
  close(door);
}
#endif

#ifndef OMITGOOD
void good(void) {
  struct sockaddr_in self = {AF_INET, htons(4000), {htonl(INADDR_LOOPBACK)}};
  int marks[ROOM] = {0};
  int door = socket(AF_INET, SOCK_STREAM, 0);
  if (bind(door, (struct sockaddr*)&self, sizeof self) != 0 || listen(door, 1) != 0) return;
  for (int served = 0; served < 1; ++served) {
    char request[8] = "";
    recv(accept(door, NULL, NULL), request, sizeof request - 1, 0);
    int index = atoi(request);
    if (index >= 0 && index < ROOM) marks[index] = 1;
  }
  close(door);
}
#endif

#include "entry.h"
