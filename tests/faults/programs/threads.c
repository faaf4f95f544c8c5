// Starts a thread that never ends.
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

static void* idle(void* unused) {
  pause();
  return unused;
}

int main(void) {
  pthread_t thread;
  if (getchar() == 'm' && pthread_create(&thread, NULL, idle, NULL) == 0)
    pthread_join(thread, NULL);
}
