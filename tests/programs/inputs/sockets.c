// Each connection receives its own input, and what is sent stays symbolic.
// run: --stdin 1 --socket 0..4
// expect: complete
#include <arpa/inet.h>
#include <assert.h>
#include <stdio.h>
#include <unistd.h>

static struct sockaddr_in address = {.sin_family = AF_INET};

static void client(void) {
  char reply[4], peeked = 0;
  const int server = socket(AF_INET, SOCK_STREAM, 0);
  assert(connect(server, (struct sockaddr*)&address, sizeof address) == 0);
  recv(server, &peeked, 1, MSG_PEEK);
  const long size = recv(server, reply, sizeof reply, 0);
  assert(size == 0 || reply[0] == peeked);
  assert(send(server, reply, size, 0) == size && write(server, reply, size) == size);
  reply[size] = 0; // BUG: out-of-bounds-write
  close(server);
}

static void server(void) {
  int firsts[2];
  const int listener = socket(AF_INET, SOCK_STREAM, 0);
  assert(!bind(listener, (struct sockaddr*)&address, sizeof address) && !listen(listener, 1));
  for (int i = 0; i < 2; ++i) {
    FILE* peer = fdopen(accept(listener, NULL, NULL), "r");
    firsts[i] = fgetc(peer);
    fclose(peer);
  }
  assert(firsts[0] != 'a' || firsts[1] != 'b'); // BUG: assertion
}

static int datagram(void) {
  struct sockaddr_in from;
  socklen_t size = sizeof from;
  char byte = 0;
  recvfrom(socket(AF_INET, SOCK_DGRAM, 0), &byte, 1, 0, (struct sockaddr*)&from, &size);
  assert(from.sin_family == AF_INET);
  return 10 / (byte - 'u'); // BUG: division-by-zero
}

int main(void) {
  address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  switch (getchar()) {
  case 'c': client(); break;
  case 's': server(); break;
  case 'd': return datagram();
  }
  return 0;
}
