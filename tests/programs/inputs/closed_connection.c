// A server that does not notice the end of its connection spins, mostly inside the runtime.
// run: --stdin 0 --socket 0..2
// expect: complete
// sanitizers-miss: the program hangs
#include <sys/socket.h>

int main(void) {
  int server = socket(AF_INET, SOCK_STREAM, 0);
  listen(server, 1);
  int client = accept(server, 0, 0);
  char command = 0;
  while (command != 'q') recv(client, &command, 1, 0); // BUG: infinite-loop
  return 0;
}
