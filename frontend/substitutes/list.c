// The links of std::list, which is a ring through a header.
typedef struct Link {
  struct Link* next;
  struct Link* previous;
} Link;

static void join(Link* first, Link* second) {
  first->next = second;
  second->previous = first;
}

SUBSTITUTE("_ZNSt8__detail15_List_node_base7_M_hookEPS0_", void hook(Link* link, Link* before)) {
  join(before->previous, link);
  join(link, before);
}

SUBSTITUTE("_ZNSt8__detail15_List_node_base9_M_unhookEv", void unhook(Link* link)) {
  join(link->previous, link->next);
}

SUBSTITUTE("_ZNSt8__detail15_List_node_base11_M_transferEPS0_S1_",
           void transfer(Link* before, Link* first, Link* end)) {
  if (before == end) return;
  Link* last = end->previous;
  join(first->previous, end);
  join(before->previous, first);
  join(last, before);
}

SUBSTITUTE("_ZNSt8__detail15_List_node_base10_M_reverseEv", void reverse(Link* header)) {
  Link* link = header;
  do {
    Link* next = link->next;
    link->next = link->previous;
    link->previous = next;
    link = next;
  } while (link != header);
}

// Gives `header` the links that `old` had.
static void adopt(Link* header, Link* old, Link ends) {
  if (ends.next == old) return join(header, header);
  join(header, ends.next);
  join(ends.previous, header);
}

SUBSTITUTE("_ZNSt8__detail15_List_node_base4swapERS0_S1_", void swapLists(Link* one, Link* other)) {
  const Link ends = *one;
  adopt(one, other, *other);
  adopt(other, one, ends);
}
