#include "debugger/checkpoints/page_table.h"

#include <algorithm>

namespace breakpath::debugger {
namespace {

/// A link at level 0 leads to a Page, and one above to a Node.
using Link = std::shared_ptr<void>;
constexpr unsigned fanOutBits = 5;
constexpr unsigned fanOut = 1 << fanOutBits;
constexpr unsigned rootLevel = 7;
using Node = std::array<Link, fanOut>;

constexpr uint64_t spanOf(unsigned level) { return sizeof(Page) << fanOutBits * level; }
constexpr unsigned indexIn(unsigned level, Address address) {
  return address.value / spanOf(level - 1) % fanOut;
}

const void* childOf(const void* node, unsigned index) {
  return node ? (*static_cast<const Node*>(node))[index].get() : nullptr;
}

Node& unshare(Link& link) {
  if (!link) link = std::make_shared<Node>();
  if (link.use_count() > 1) link = std::make_shared<Node>(*static_cast<Node*>(link.get()));
  return *static_cast<Node*>(link.get());
}

/// `link` itself if it holds nothing in `range`, which overlaps its span.
Link without(const Link& link, unsigned level, Address start, AddressRange range) {
  const Address end = start + spanOf(level);
  if (!link || level == 0 || (range.begin <= start && end <= range.end)) return nullptr;
  Link result = link;
  const unsigned last = indexIn(level, {std::min(end, range.end).value - 1});
  for (unsigned i = indexIn(level, std::max(start, range.begin)); i <= last; ++i) {
    const Link& child = (*static_cast<const Node*>(link.get()))[i];
    Link rest = without(child, level - 1, start + i * spanOf(level - 1), range);
    if (rest != child) unshare(result)[i] = std::move(rest);
  }
  return result;
}

void compare(const void* left, const void* right, unsigned level, Address start,
             std::vector<Address>& addresses) {
  if (left == right) return;
  if (level == 0) return addresses.push_back(start);
  for (unsigned i = 0; i < fanOut; ++i)
    compare(childOf(left, i), childOf(right, i), level - 1, start + i * spanOf(level - 1),
            addresses);
}

} // namespace

const uint8_t* PageTable::find(Address address) const {
  const void* found = address.value < spanOf(rootLevel) ? root_.get() : nullptr;
  for (unsigned level = rootLevel; level > 0 && found; --level)
    found = childOf(found, indexIn(level, address));
  return found ? static_cast<const Page*>(found)->data() : nullptr;
}

void PageTable::set(Address address, const Page& contents) {
  Link* link = &root_;
  for (unsigned level = rootLevel; level > 0; --level)
    link = &unshare(*link)[indexIn(level, address)];
  *link = std::make_shared<Page>(contents);
}

void PageTable::erase(AddressRange range) {
  if (range.begin < range.end) root_ = without(root_, rootLevel, {}, range);
}

void PageTable::addDifferences(const PageTable& other, std::vector<Address>& addresses) const {
  compare(root_.get(), other.root_.get(), rootLevel, {}, addresses);
}

} // namespace breakpath::debugger
