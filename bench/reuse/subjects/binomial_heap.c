// A binomial heap, with its trees in an array by rank.
#include "operations.h"

enum { RANKS = 8 };

struct node { int key, rank; struct node *parent, *child[RANKS]; };

static struct node *trees[RANKS];

// Like adding a bit to a binary number: two trees of one rank carry over into the next.
static void add_tree(struct node *tree) {
  tree->parent = NULL;
  while (trees[tree->rank]) {
    struct node *lower = trees[tree->rank];
    trees[tree->rank] = NULL;
    if (lower->key <= tree->key) {
      struct node *upper = lower;
      lower = tree;
      tree = upper;
    }
    lower->parent = tree;
    tree->child[tree->rank++] = lower;
  }
  trees[tree->rank] = tree;
}

static struct node *find(struct node **among, int count, int key) {
  for (int i = 0; i < count; i++) {
    if (!among[i]) continue;
    if (among[i]->key == key) return among[i];
    struct node *below = find(among[i]->child, among[i]->rank, key);
    if (below) return below;
  }
  return NULL;
}

static void insert(int key) {
  struct node *node = calloc(1, sizeof *node);
  node->key = key;
  add_tree(node);
}

static struct node *least_root(void) {
  struct node *least = NULL;
  for (int rank = 0; rank < RANKS; rank++)
    if (trees[rank] && (!least || trees[rank]->key < least->key)) least = trees[rank];
  return least;
}

static void decrease_key(struct node *node, int key) {
  for (; node->parent && key < node->parent->key; node = node->parent)
    node->key = node->parent->key;
  node->key = key;
}

static void remove_least(void) {
  struct node *node = least_root();
  trees[node->rank] = NULL;
  for (int rank = 0; rank < node->rank; rank++) add_tree(node->child[rank]);
  free(node);
}

// The textbook's way: make it the least, then remove the least. It goes wrong for INT_MIN.
static void erase(int key) {
  struct node *node = find(trees, RANKS, key);
  if (node) {
    decrease_key(node, least_root()->key - 1);
    remove_least();
  }
}
