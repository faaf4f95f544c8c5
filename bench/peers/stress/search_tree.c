// Five inserts or removals on a heap-allocated search tree.
// run: --stdin 40 --coverage path
#include <stdlib.h>
#include <unistd.h>

struct node { int key; struct node *left, *right; };

static struct node **find(struct node **at, int key) {
  while (*at && (*at)->key != key) at = key < (*at)->key ? &(*at)->left : &(*at)->right;
  return at;
}

static void insert(struct node **root, int key) {
  struct node **at = find(root, key);
  if (*at) return;
  *at = calloc(1, sizeof **at);
  (*at)->key = key;
}

static void erase(struct node **root, int key) {
  struct node **at = find(root, key), *gone = *at;
  if (!gone) return;
  if (gone->left) {
    struct node *last = gone->left;
    while (last->right) last = last->right;
    last->right = gone->right;
    *at = gone->left;
  } else {
    *at = gone->right;
  }
  free(gone);
}

int main(void) {
  static struct node *root;
  int in[10];
  if (read(0, in, sizeof in) != sizeof in) return 0;
  for (int i = 0; i < 10; i += 2) {
    if (in[i]) insert(&root, in[i + 1]);
    else erase(&root, in[i + 1]);
  }
  return 0;
}
