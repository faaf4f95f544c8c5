// A search tree with no balancing.
#include "operations.h"

struct node { int key; struct node *left, *right; };

static struct node *root;

static struct node **place_of(int key) {
  struct node **place = &root;
  while (*place) {
    // mutate from here
    if (key < (*place)->key) place = &(*place)->left;
    else if (key > (*place)->key) place = &(*place)->right;
    else break;
    // mutate to here
  }
  return place;
}

static void insert(int key) {
  struct node **place = place_of(key);
  if (*place) return;
  *place = calloc(1, sizeof **place);
  (*place)->key = key;
}

static void erase(int key) {
  struct node **place = place_of(key), *found = *place;
  if (!found) return;
  if (found->left && found->right) {
    for (place = &found->right; (*place)->left;) place = &(*place)->left;
    found->key = (*place)->key;
  }
  struct node *gone = *place;
  *place = gone->left ? gone->left : gone->right;
  free(gone);
}
