// Inside a while loop. A server's reply is an index.
#include "std_testcase.h"

#include <arpa/inet.h>
#include <sys/socket.h>
#include <unistd.h>

#ifndef OMITBAD
void bad(void) {
  struct sockaddr_in peer = {AF_INET, htons(4000), {htonl(INADDR_LOOPBACK)}};
  char reply[8] = "";
  int marks[ROOM] = {0};
  int line = socket(AF_INET, SOCK_STREAM, 0);
  while (connect(line, (struct sockaddr*)&peer, sizeof peer) == 0) {
    recv(line, reply, sizeof reply - 1, 0);
    int index = atoi(reply);
    if (index >= 0) marks[index] = 1;
    break;
  }
  close(line);
}
#endif

#ifndef OMITGOOD
void good(void) {
  struct sockaddr_in peer = {AF_INET, htons(4000), {htonl(INADDR_LOOPBACK)}};
  char reply[8] = "";
  int marks[ROOM] = {0};
  int line = socket(AF_INET, SOCK_STREAM, 0);
  while (connect(line, (struct sockaddr*)&peer, sizeof peer) == 0) {
    recv(line, reply, sizeof reply - 1, 0);
    int index = atoi(reply);
    if (index >= 0 && index < ROOM) marks[index] = 1;
    break;
  }
  close(line);
}
#endif

#include "entry.h"
