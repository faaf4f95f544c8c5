#include "taint/flow/explain.h"

#include <algorithm>

namespace breakpath::taint::flow {
namespace {

std::string quoted(const std::string& name) { return "`" + name + "`"; }

class Narrator {
public:
  Narrator(const ir::Program& program, const Flows& flows, const std::vector<uint32_t>& path)
      : program_(program), flows_(flows), path_(path) {}

  std::vector<Site::Step> steps() const {
    std::vector<Site::Step> steps;
    for (size_t position = 0; position < path_.size(); ++position) {
      const uint32_t index = flows_.labels[path_[position]].note;
      if (index == none) continue;
      const Note& note = flows_.notes[index];
      std::string what = sentence(note, objectNear(position, -1), objectNear(position, +1));
      if (!what.empty()) steps.push_back({placeOf(note), std::move(what)});
    }
    return steps;
  }

private:
  ir::Place placeOf(const Note& note) const {
    const ir::Function& function = program_.functions[note.function];
    return note.node == none ? function.place : function.places[function.nodes[note.node].place];
  }

  /// The memory that the path visits between this step and the next one in direction `step`.
  std::string objectNear(size_t position, int step) const {
    for (size_t at = position; at < path_.size(); at += step) {
      if (at != position && flows_.labels[path_[at]].note != none) break;
      const Edge edge = flows_.edges[path_[at]];
      const Vertex vertex = step > 0 ? edge.second : edge.first;
      if (vertex >= flows_.firstCell)
        return nameOf(flows_.memory.object(flows_.memory.objectOfCell(vertex - flows_.firstCell)));
    }
    return {};
  }

  std::string nameOf(const Object& object) const {
    switch (object.kind) {
    case Object::Global: return quoted(program_.globals[object.index].name);
    case Object::Local: return nameOfLocal(object.function, ir::LocalId(object.index));
    case Object::HeapBlock: return "a heap block from " + nameOfFunction(object.function);
    case Object::StackBlock: return "a stack block of " + nameOfFunction(object.function);
    case Object::Arguments: return "the arguments of " + nameOfFunction(object.function);
    case Object::Result: return "the result of " + nameOfFunction(object.function);
    case Object::Errno: return "`errno`";
    default: return "memory that libraries can reach";
    }
  }

  std::string nameOfLocal(ir::FunctionId function, ir::LocalId local) const {
    const std::string& name = program_.functions[function].locals[local].name;
    return name.empty() ? "an unnamed object" : quoted(name);
  }

  std::string nameOfFunction(ir::FunctionId function) const {
    return function == none ? "a function without source"
                            : quoted(program_.functions[function].name);
  }

  std::string passing(const Note& note) const {
    const std::vector<ir::Parameter>& parameters = program_.functions[note.subject].parameters;
    std::string what = "passed to " + nameOfFunction(ir::FunctionId(note.subject));
    if (note.parameter < parameters.size())
      what += " as " + nameOfLocal(ir::FunctionId(note.subject), parameters[note.parameter].local);
    return what;
  }

  std::string sentence(const Note& note, const std::string& from, const std::string& to) const {
    const auto callee = [&] { return nameOfFunction(ir::FunctionId(note.subject)); };
    const auto phrase = [](const char* words, const std::string& object) {
      return object.empty() ? object : words + object;
    };
    switch (note.kind) {
    case Note::ReturnsInput: return callee() + " returns input";
    case Note::ReadsInput: return callee() + " reads input" + phrase(" into ", to);
    case Note::LibraryResult:
      return callee() + " computes its result from " + (from.empty() ? "it" : from);
    case Note::LibraryWrite:
      return callee() + " writes" + phrase(" to ", to) + phrase(" from ", from);
    case Note::CallsBack: return "a library calls " + callee() + " with it";
    case Note::Passed: return passing(note);
    case Note::Assigned:
      return nameOfLocal(note.function, ir::LocalId(note.subject)) + " is assigned";
    case Note::Stored: return note.node == none ? "" : "stored" + phrase(" in ", to);
    case Note::Returned: return nameOfFunction(note.function) + " returns it";
    case Note::Decides: return "it decides what runs next";
    case Note::ArgumentsAreInput: return "the arguments of `main` are input";
    case Note::Unproven: return "this access is not provably in bounds";
    case Note::Used: return "used here";
    case Note::Overwritten: return "overwritten here";
    }
    return {};
  }

  const ir::Program& program_;
  const Flows& flows_;
  const std::vector<uint32_t>& path_;
};

} // namespace

std::vector<uint32_t> pathTo(const Flows& flows, const SearchTree& tree, Direction direction,
                             Vertex vertex) {
  std::vector<uint32_t> path;
  while (tree.reaches(vertex)) {
    path.push_back(tree.foundBy[vertex]);
    const Edge edge = flows.edges[path.back()];
    vertex = direction == Direction::Forward ? edge.first : edge.second;
  }
  if (direction == Direction::Forward) std::ranges::reverse(path);
  return path;
}

std::vector<Site::Step> describe(const ir::Program& program, const Flows& flows,
                                 const std::vector<uint32_t>& path) {
  return Narrator(program, flows, path).steps();
}

} // namespace breakpath::taint::flow
