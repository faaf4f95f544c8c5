// The red-black tree of std::map and std::set. Its header is red, is the parent of the root and has
// the root for its parent, and has the first and the last node for its children.
enum { Red, Black };
enum { Left, Right };

typedef struct Node {
  int colour;
  struct Node* parent;
  struct Node* child[2];
} Node;

static int isRed(const Node* node) { return node && node->colour == Red; }

static Node* outermost(Node* node, int side) {
  while (node->child[side]) node = node->child[side];
  return node;
}

static Node* neighbour(Node* node, int side) {
  const int isHeader = node->colour == Red && node->parent->parent == node;
  if (isHeader && side == Left) return node->child[Right];
  if (node->child[side]) return outermost(node->child[side], !side);
  Node* above = node->parent;
  for (; node == above->child[side]; above = above->parent) node = above;
  // Climbing from a last node that is the root goes through the header and back.
  return side == Right && node->child[Right] == above ? node : above;
}

SUBSTITUTE("_ZSt18_Rb_tree_incrementPSt18_Rb_tree_node_base", Node* nextNode(Node* node)) {
  return neighbour(node, Right);
}
SUBSTITUTE("_ZSt18_Rb_tree_incrementPKSt18_Rb_tree_node_base", Node* nextConstNode(Node* node)) {
  return neighbour(node, Right);
}
SUBSTITUTE("_ZSt18_Rb_tree_decrementPSt18_Rb_tree_node_base", Node* previousNode(Node* node)) {
  return neighbour(node, Left);
}
SUBSTITUTE("_ZSt18_Rb_tree_decrementPKSt18_Rb_tree_node_base",
           Node* previousConstNode(Node* node)) {
  return neighbour(node, Left);
}

static void replaceChild(Node* header, Node* old, Node* fresh) {
  if (header->parent == old)
    header->parent = fresh;
  else
    old->parent->child[old->parent->child[Right] == old] = fresh;
  if (fresh) fresh->parent = old->parent;
}

static void attach(Node* parent, int side, Node* child) {
  parent->child[side] = child;
  if (child) child->parent = parent;
}

// The node goes down on that side.
static void rotate(Node* header, Node* node, int side) {
  Node* rising = node->child[!side];
  attach(node, !side, rising->child[side]);
  replaceChild(header, node, rising);
  attach(rising, side, node);
}

SUBSTITUTE("_ZSt29_Rb_tree_insert_and_rebalancebPSt18_Rb_tree_node_baseS0_RS_",
           void insertNode(_Bool goesLeft, Node* node, Node* parent, Node* header)) {
  int place = Right;
  if (goesLeft) place = Left;
  node->colour = Red;
  node->child[Left] = node->child[Right] = NULL;
  attach(parent, place, node);
  if (parent == header)
    header->parent = header->child[Right] = node;
  else if (parent == header->child[place])
    header->child[place] = node;

  while (node != header->parent && isRed(node->parent)) {
    Node* grandparent = node->parent->parent;
    const int side = node->parent == grandparent->child[Right];
    Node* uncle = grandparent->child[!side];
    grandparent->colour = Red;
    if (isRed(uncle)) {
      node->parent->colour = uncle->colour = Black;
      node = grandparent;
      continue;
    }
    if (node == node->parent->child[!side]) {
      node = node->parent;
      rotate(header, node, side);
    }
    node->parent->colour = Black;
    rotate(header, grandparent, !side);
  }
  header->parent->colour = Black;
}

// The paths through `node`, which may be null, lack one black node.
static void restoreBlackHeight(Node* header, Node* node, Node* parent) {
  while (node != header->parent && !isRed(node)) {
    const int side = node != parent->child[Left];
    if (isRed(parent->child[!side])) {
      parent->child[!side]->colour = Black;
      parent->colour = Red;
      rotate(header, parent, side);
    }
    Node* sibling = parent->child[!side];
    if (!isRed(sibling->child[Left]) && !isRed(sibling->child[Right])) {
      sibling->colour = Red;
      node = parent;
      parent = parent->parent;
      continue;
    }
    if (!isRed(sibling->child[!side])) {
      sibling->child[side]->colour = Black;
      sibling->colour = Red;
      rotate(header, sibling, !side);
      sibling = parent->child[!side];
    }
    sibling->colour = parent->colour;
    parent->colour = sibling->child[!side]->colour = Black;
    rotate(header, parent, side);
    break;
  }
  if (node) node->colour = Black;
}

SUBSTITUTE("_ZSt28_Rb_tree_rebalance_for_erasePSt18_Rb_tree_node_baseRS_",
           Node* eraseNode(Node* node, Node* header)) {
  Node* orphan = node->child[node->child[Left] ? Left : Right];
  Node* parent = node->parent;
  if (node->child[Left] && node->child[Right]) {
    // The next node takes its place and its colour.
    Node* heir = outermost(node->child[Right], Left);
    orphan = heir->child[Right];
    parent = heir;
    if (heir != node->child[Right]) {
      parent = heir->parent;
      attach(parent, Left, orphan);
      attach(heir, Right, node->child[Right]);
    }
    attach(heir, Left, node->child[Left]);
    replaceChild(header, node, heir);
    const int colour = heir->colour;
    heir->colour = node->colour;
    node->colour = colour;
  } else {
    replaceChild(header, node, orphan);
    for (int side = Left; side <= Right; ++side)
      if (header->child[side] == node)
        header->child[side] = orphan ? outermost(orphan, side) : parent;
  }
  if (node->colour == Black) restoreBlackHeight(header, orphan, parent);
  return node;
}
