// A red-black tree that maps each key to how often it was inserted. Mirror cases share their code,
// with `side` as the index of a child.
#include "operations.h"

struct node { int key, value, red; struct node *parent, *child[2]; };

static struct node *root;

static int is_red(const struct node *node) { return node && node->red; }

static int side_of(const struct node *node) { return node->parent->child[1] == node; }

static void replace(struct node *old, struct node *new) {
  if (old->parent) old->parent->child[side_of(old)] = new;
  else root = new;
  if (new) new->parent = old->parent;
}

// Moves `node` above its parent.
static void lift(struct node *node) {
  struct node *parent = node->parent;
  int side = side_of(node);
  parent->child[side] = node->child[!side];
  if (parent->child[side]) parent->child[side]->parent = parent;
  replace(parent, node);
  node->child[!side] = parent;
  parent->parent = node;
}

static struct node **place_of(int key, struct node **parent) {
  struct node **place = &root;
  *parent = NULL;
  while (*place && key != (*place)->key) {
    *parent = *place;
    if (key < (*place)->key) place = &(*place)->child[0];
    else place = &(*place)->child[1];
  }
  return place;
}

static void mend_double_red(struct node *node) {
  while (is_red(node->parent)) {
    struct node *parent = node->parent, *grandparent = parent->parent;
    struct node *uncle = grandparent->child[!side_of(parent)];
    grandparent->red = 1;
    if (is_red(uncle)) {
      parent->red = uncle->red = 0;
      node = grandparent;
      continue;
    }
    if (side_of(node) != side_of(parent)) lift(parent = node);
    lift(parent);
    parent->red = 0;
    break;
  }
  root->red = 0;
}

// Paths through `node` are about to lose a black node.
static void mend_missing_black(struct node *node) {
  while (node != root && !node->red) {
    struct node *parent = node->parent;
    int far = !side_of(node);
    if (parent->child[far]->red) {
      parent->child[far]->red = 0;
      parent->red = 1;
      lift(parent->child[far]);
    }
    struct node *sibling = parent->child[far];
    if (!is_red(sibling->child[0]) && !is_red(sibling->child[1])) {
      sibling->red = 1;
      node = parent;
      continue;
    }
    if (!is_red(sibling->child[far])) lift(sibling = sibling->child[!far]);
    sibling->red = parent->red;
    parent->red = sibling->child[far]->red = 0;
    lift(sibling);
    return;
  }
  node->red = 0;
}

static void insert(int key) {
  struct node *parent, **place = place_of(key, &parent), *node = *place;
  if (!node) {
    node = *place = malloc(sizeof *node);
    *node = (struct node){.key = key, .red = 1, .parent = parent};
    mend_double_red(node);
  }
  node->value++;
}

static void erase(int key) {
  struct node *parent, *found = *place_of(key, &parent), *gone = found;
  if (!found) return;
  if (found->child[0] && found->child[1]) {
    for (gone = found->child[1]; gone->child[0];) gone = gone->child[0];
    found->key = gone->key;
    found->value = gone->value;
  }
  struct node *heir = gone->child[0] ? gone->child[0] : gone->child[1];
  if (heir) heir->red = 0;
  else mend_missing_black(gone);
  replace(gone, heir);
  free(gone);
}
