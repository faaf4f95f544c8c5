// Idioms that look like overflows and are none.
// run: --stdin 2
// expect: complete
#include <assert.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define container_of(pointer, type, member) ((type*)((char*)(pointer) - offsetof(type, member)))
struct link { struct link* next; };
struct item { int key; char name[4]; struct link link; long after; };
struct first { char name[4]; int rest[3]; };
struct packet { int length; char data[1]; };
struct flexible { int length; short data[]; };

int main(void) {
  int choice = getchar(), n = getchar() & 7;
  struct item item = {n, "abc", {0}, 5};
  char bytes[32] = {0};
  switch (choice) {
  case 0: assert(container_of(&item.link, struct item, link)->key == n); break;
  case 1: assert(container_of(item.name, struct item, name)->after == 5); break;
  case 2: {
    struct item copy = *container_of(item.name, struct item, name);
    struct first first = {"abc", {1, 2, n}}, second = *(struct first*)first.name;
    assert(copy.key == second.rest[2]);
    assert(((struct first*)first.name)->rest[2] == n);
    break;
  }
  case 3: {
    struct packet* packet = malloc(sizeof *packet + 8);
    struct flexible* flexible = malloc(sizeof *flexible + 16);
    packet->data[n] = flexible->data[n] = 1;
    free(packet), free(flexible);
    break;
  }
  case 4: {
    char* aligned = (char*)(((uintptr_t)bytes + 15) & ~(uintptr_t)15);
    aligned[n] = 1;
    uintptr_t tagged = (uintptr_t)&item | (n & 1);
    assert(((struct item*)(tagged & ~(uintptr_t)1))->after == 5);
    break;
  }
  case 5: {
    char* end = (char*)(uintptr_t)(bytes + sizeof bytes);
    end[-1 - n] = 1;
    char* oneBased = bytes - 1;
    oneBased[n + 1] = 2;
    break;
  }
  case 6: {
    int grid[2][4] = {{0}};
    memset(grid[0], 1, sizeof grid);
    memset(&item.key, 0, sizeof item);
    assert((size_t) & ((struct item*)0)->link == offsetof(struct item, link));
    break;
  }
  case 7: {
    char *from = calloc(1, 8), *inside = from + n, *to = realloc(from, 800);
    inside += to - from;
    assert(*inside == 0);
    free(to);
    break;
  }
  case 9: {
    uintptr_t places[2] = {(uintptr_t)&item.key, (uintptr_t)bytes + 28};
    *(int*)places[n & 1] = 1;
    *(char*)((uintptr_t)bytes - '0' + (n + '0')) = 1;
    memset(container_of(item.name, struct item, name), 0, sizeof item);
    break;
  }
  case 8: {
    uintptr_t both = (uintptr_t)&item ^ (uintptr_t)bytes;
    ((char*)(both ^ (uintptr_t)&item))[n] = 1;
    char* copy;
    char* original = bytes + n;
    for (size_t i = 0; i < sizeof copy; i++) ((char*)&copy)[i] = ((char*)&original)[i];
    *copy = 1;
    break;
  }
  }
}
