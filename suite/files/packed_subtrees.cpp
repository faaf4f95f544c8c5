#include "suite/files/packed_subtrees.h"

#include <unordered_map>

namespace breakpath::suite {
namespace {

using Names = std::vector<std::string>;

class Packer {
public:
  PackedSubtrees packed;

  void add(uint64_t number, char separator) {
    std::array<char, 16> digits{};
    packed.text.append(digits.data(), std::to_chars(digits.begin(), digits.end(), number, 16).ptr);
    packed.text += separator;
  }

  void add(const NamedModel& input) {
    std::vector<uint32_t>& numbers = numbersOf_[input.names.get()];
    while (numbers.size() < input.values.size()) {
      const std::string& name = (*input.names)[numbers.size()];
      const auto [entry, isNew] = numberOfName_.try_emplace(name, packed.variables.size());
      if (isNew) packed.variables.push_back(name);
      numbers.push_back(entry->second);
    }
    current_.clear();
    for (solver::VariableId id = 0; id < input.values.size(); ++id)
      if (const auto value = static_cast<uint64_t>(input.values[id])) {
        if (numbers[id] >= current_.size()) current_.resize(numbers[id] + 1);
        current_[numbers[id]] = value;
      }
    for (size_t number = 0; number < std::max(current_.size(), previous_.size()); ++number) {
      const uint64_t value = number < current_.size() ? current_[number] : 0;
      if (value == (number < previous_.size() ? previous_[number] : 0)) continue;
      add(number, '=');
      add(value, ',');
    }
    std::swap(previous_, current_);
  }

private:
  std::unordered_map<const Names*, std::vector<uint32_t>> numbersOf_;
  std::unordered_map<std::string, uint32_t> numberOfName_;
  std::vector<uint64_t> previous_, current_;
};

bool applyChanges(std::string_view changes, NamedModel& input) {
  for (const std::string_view change : fieldsOf(changes, ',')) {
    if (change.empty()) continue;
    const size_t middle = change.find('=');
    solver::VariableId variable = 0;
    uint64_t value = 0;
    if (middle == std::string_view::npos || !readNumber(change.substr(0, middle), variable, 16) ||
        !readNumber(change.substr(middle + 1), value, 16) || variable >= input.names->size())
      return false;
    input.values.set(variable, value);
  }
  return true;
}

} // namespace

PackedSubtrees pack(const std::vector<Subtree>& subtrees) {
  Packer packer;
  for (const Subtree& subtree : subtrees) {
    for (const uint64_t number :
         {subtree.conditions, subtree.route, uint64_t{subtree.coversNewBranch}})
      packer.add(number, ':');
    packer.add(subtree.input);
    for (const NamedModel& sibling : subtree.siblings) {
      packer.packed.text += ':';
      packer.add(sibling);
    }
    packer.packed.text += ';';
  }
  return std::move(packer.packed);
}

bool unpack(PackedSubtrees packed, std::vector<Subtree>& subtrees) {
  NamedModel input{std::make_shared<Names>(std::move(packed.variables))};
  for (const std::string_view item : fieldsOf(packed.text, ';')) {
    if (item.empty()) continue;
    const auto fields = fieldsOf(item, ':');
    Subtree& subtree = subtrees.emplace_back();
    if (fields.size() < 4 || !readNumber(fields[0], subtree.conditions, 16) ||
        !readNumber(fields[1], subtree.route, 16) || !applyChanges(fields[3], input))
      return false;
    subtree.coversNewBranch = fields[2] == "1";
    subtree.input = input;
    for (const std::string_view changes : std::span(fields).subspan(4)) {
      if (!applyChanges(changes, input)) return false;
      subtree.siblings.push_back(input);
    }
  }
  return true;
}

} // namespace breakpath::suite
