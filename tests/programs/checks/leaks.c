// run: --stdin 1 --check leak
// sanitizers-miss: LeakSanitizer may take a stale pointer on the stack for a live one
// expect: complete
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct node { struct node *next; };
static struct node *kept;

static struct node *prepend(struct node *list) {
  struct node *head = malloc(sizeof *head); // BUG: leak
  head->next = list;
  return head;
}

int main(void) {
  const int choice = getchar();
  char *name = strdup("name"); // BUG: leak
  struct node *tail = calloc(1, sizeof *tail);
  if (choice == 0) exit(0);
  if (choice != 1) free(name);
  if (choice == 2) prepend(tail);
  else if (choice == 3) kept = prepend(tail);
  else free(tail);
  if (choice == 1 && malloc(3)) return 1; // BUG: leak
}
