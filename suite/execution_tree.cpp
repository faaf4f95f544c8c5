#include "suite/execution_tree.h"

#include "support/text.h"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include <fmt/core.h>

// The records are the steps, and then a line for each leaf with the forks that are new on the way
// to it. A node is its letter, its step, "=TEST", and for each note a comma, its answer and its
// step. Steps are named by their text and not by their place, so that an edit changes few lines.

namespace breakpath::suite {
namespace {

std::string formatNode(const Tree::Node& node, const Lines& names) {
  std::string text(1, static_cast<char>(node.end));
  if (node.step != Tree::none) text += names[node.step];
  if (node.test != 0) text += fmt::format("={:016x}", node.test);
  for (const Tree::Note note : node.notes)
    text.append(note.answer ? ",+" : ",-").append(names[note.step]);
  return text;
}

class Reader {
public:
  explicit Reader(Tree& tree) : tree_(tree) {}

  bool operator()(std::string_view line) {
    const auto fields = fieldsOf(line, '\t');
    if (fields.size() > 1) return readStep(fields);
    return std::ranges::all_of(fieldsOf(line, ' '),
                               [&](std::string_view node) { return readNode(node); });
  }

private:
  bool readStep(const std::vector<std::string_view>& fields) {
    Tree::Step step;
    if (fields.size() < 6 || fields.size() > 7 || fields[1].size() != 1 ||
        std::string_view("csbmg").find(fields[1]) == std::string_view::npos ||
        !readNumber(fields[2], step.file) || !readNumber(fields[3], step.line) ||
        !readNumber(fields[4], step.column) || !readEscaped(fields[5], step.text) ||
        (fields.size() == 7 && !readEscaped(fields[6], step.because)))
      return false;
    step.kind = static_cast<Tree::Step::Kind>(fields[1][0]);
    ids_[std::string(fields[0])] = tree_.idOf(step);
    return true;
  }

  uint32_t stepCalled(std::string_view name) const {
    const auto found = ids_.find(std::string(name));
    return found == ids_.end() ? Tree::none : found->second;
  }

  bool readNode(std::string_view text) {
    if (pending_.empty() || text.find_first_of("ofxbmaip") != 0) return false;
    const auto parts = fieldsOf(text.substr(1), ',');
    const auto head = fieldsOf(parts[0], '=');
    Tree::Node node{.step = stepCalled(head[0])};
    if (head.size() > 1 && !readNumber(head[1], node.test, 16)) return false;
    for (size_t i = 1; i < parts.size(); ++i) {
      const uint32_t step = parts[i].empty() ? Tree::none : stepCalled(parts[i].substr(1));
      if (step == Tree::none) return false;
      node.add({step, parts[i][0] == '+'});
    }
    const auto end = static_cast<Tree::End>(text[0]);
    if (end == Tree::End::Fork && node.step == Tree::none) return false;
    const uint32_t id = pending_.back();
    pending_.pop_back();
    tree_.nodes[id] = std::move(node);
    if (end == Tree::End::Fork) {
      const uint32_t trueSide = tree_.fork(id, tree_.nodes[id].step);
      pending_.insert(pending_.end(), {trueSide + 1, trueSide});
    }
    tree_.nodes[id].end = end;
    return true;
  }

  Tree& tree_;
  std::unordered_map<std::string, uint32_t> ids_;
  std::vector<uint32_t> pending_{0};
};

} // namespace

void Tree::Node::add(Note note) {
  if (notes.size() < mostNotes && std::ranges::count(notes, note) == 0) notes.push_back(note);
}

uint32_t Tree::idOf(const Step& step) {
  const auto [entry, isNew] = ids_.try_emplace(step, steps_.size());
  if (isNew) steps_.push_back(step);
  return entry->second;
}

uint32_t Tree::fork(uint32_t node, uint32_t step) {
  Node& parent = nodes[node];
  if (parent.end == End::Fork) return parent.trueSide;
  parent.end = End::Fork;
  parent.step = step;
  parent.test = 0;
  parent.trueSide = nodes.size();
  nodes.resize(nodes.size() + 2);
  return parent.trueSide;
}

void Tree::absorb(Tree part) {
  if (isEmpty()) {
    *this = std::move(part);
    return;
  }
  graft(0, part, 0, std::identity());
}

void Tree::graft(uint32_t node, const Tree& part, uint32_t source,
                 const std::function<Step(Step)>& move) {
  std::vector<uint32_t> steps(part.steps_.size(), none);
  const auto stepFor = [&](uint32_t step) {
    if (step != none && steps[step] == none) steps[step] = idOf(move(part.steps_[step]));
    return step == none ? none : steps[step];
  };
  for (std::vector<std::pair<uint32_t, uint32_t>> pending{{node, source}}; !pending.empty();) {
    const auto [ownId, otherId] = pending.back();
    pending.pop_back();
    Node& own = nodes[ownId];
    const Node& other = part.nodes[otherId];
    for (const Note note : other.notes) own.add({stepFor(note.step), note.answer});
    if (other.end == End::Fork) {
      const uint32_t side = fork(ownId, stepFor(other.step));
      pending.insert(pending.end(), {{side, other.trueSide}, {side + 1, other.trueSide + 1}});
    } else if (own.end == End::Open || (own.end == other.end && own.test == 0)) {
      own.end = other.end;
      own.step = stepFor(other.step);
      own.test = other.test;
    }
  }
}

void Tree::prune(size_t mostNodes, const std::set<uint64_t>& tests) {
  if (nodes.size() <= mostNodes) return;
  // A node's sides come after it.
  std::vector<bool> leadsToTest(nodes.size());
  for (size_t id = nodes.size(); id-- > 0;) {
    const Node& node = nodes[id];
    leadsToTest[id] = node.end == End::Fork
                          ? leadsToTest[node.trueSide] || leadsToTest[node.trueSide + 1]
                          : tests.contains(node.test);
  }
  std::deque<Node> kept;
  std::vector<uint32_t> sources{0};
  for (size_t id = 0; id < sources.size(); ++id) {
    Node& node = kept.emplace_back(std::move(nodes[sources[id]]));
    if (node.end != End::Fork) continue;
    if (sources.size() >= mostNodes && !leadsToTest[sources[id]]) {
      node = {.end = End::Omitted, .notes = std::move(node.notes)};
      continue;
    }
    const uint32_t side = std::exchange(node.trueSide, sources.size());
    sources.insert(sources.end(), {side, side + 1});
  }
  nodes = std::move(kept);
}

Lines Tree::write() const {
  Lines lines;
  if (isEmpty()) return lines;
  Lines names(steps_.size());
  std::map<std::string, unsigned> namesakes;
  for (const auto& [step, id] : ids_) {
    names[id] = shortHash(static_cast<char>(step.kind) + step.text).substr(0, 4);
    if (const unsigned earlier = namesakes[names[id]]++) names[id] += fmt::format(".{}", earlier);
    lines.push_back(fmt::format("{}\t{}\t{}\t{}\t{}\t{}", names[id], static_cast<char>(step.kind),
                                step.file, step.line, step.column, escapeBytes(step.text)));
    if (!step.because.empty()) lines.back() += '\t' + escapeBytes(step.because);
  }
  std::string line;
  forEachNode([&](const Node& node) {
    line += formatNode(node, names);
    if (node.end == End::Fork)
      line += ' ';
    else
      lines.push_back(std::exchange(line, {}));
  });
  return lines;
}

LineReader Tree::reader() { return Reader(*this); }

uint64_t numberOfTest(std::string_view path) {
  uint64_t number = 0;
  return readNumber(path.substr(path.rfind('/') + 1, 16), number, 16) ? number : 0;
}

std::string pathOfTest(uint64_t number) { return fmt::format("tests/{:016x}.json", number); }

} // namespace breakpath::suite
