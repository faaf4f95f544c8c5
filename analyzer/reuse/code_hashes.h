// Hashes of functions that are equal only if the functions do the same, and that stay equal when
// other code is edited, lines move or the sources are built in another folder.
//
// A function's hash covers its nodes, the names of its callees, and the first contents of the
// variables that it names. What a hash cannot cover, such as assembly, makes it zero, which equals
// nothing.
#pragma once

#include "analyzer/observers/source_index.h"
#include "interp/semantics/context/execution_context.h"
#include "merge/coverage.h"
#include "suite/code_record.h"

namespace breakpath::analyzer {

class CodeHashes {
public:
  /// The references must outlive it.
  CodeHashes(interp::Environment& environment, const std::vector<std::string>& arguments,
             merge::Coverage coverage);

  /// See CodeRecord::setting.
  uint64_t setting() const { return setting_; }
  /// `none` if the program no longer has it.
  ir::FunctionId functionWith(uint64_t key) const;
  uint64_t keyOf(ir::FunctionId function) const { return keys_[function]; }
  /// With no ways.
  suite::CodeRecord::Function describe(ir::FunctionId function);
  const SourceIndex& sources() const { return sources_; }

  /// Adds the functions that these marks have reached.
  void record(const interp::CoverageMarks& marks, suite::CodeRecord& record);
  static bool isTaken(uint32_t way, ir::FunctionId function, const interp::CoverageMarks& marks);

private:
  class Hasher;
  uint64_t hashOf(ir::FunctionId function);
  void addNode(Hasher& hash, const ir::Function& function, const ir::Node& node);
  void addCall(Hasher& hash, const ir::Call& call);
  /// With all that its initializer leads to.
  void addGlobal(Hasher& hash, ir::GlobalId global);
  uint64_t hashContents(ir::GlobalId global);
  void addWord(Hasher& hash, uint64_t word);

  interp::LoadedProgram& image_;
  const ir::Program& program_;
  SourceIndex sources_;
  std::vector<uint64_t> keys_;
  std::unordered_map<uint64_t, ir::FunctionId> byKey_;
  std::unordered_map<uint32_t, uint64_t> functions_, contents_;
  uint64_t setting_ = 0;
  bool readsVariables_ = false;
};

} // namespace breakpath::analyzer
