#include "suite/files/progress.h"

#include "suite/encoding/json.h"

namespace breakpath::suite {
namespace {

namespace json = llvm::json;

/// Pairs and not an object, as a name may hold any bytes.
void writeAssignment(json::OStream& out, llvm::StringRef key, const Assignment& input) {
  writeObjects(out, key, input, [](json::OStream& item, const auto& variable) {
    writeBytes(item, "name", variable.first);
    item.attribute("value", variable.second);
  });
}

Assignment readAssignment(const Fields& fields, llvm::StringRef key) {
  Assignment input;
  for (const Fields& variable : fields.objects(key))
    input[variable.bytes("name")] = variable.number("value");
  return input;
}

void writeSubtree(json::OStream& out, const Subtree& subtree) {
  writeAssignment(out, "input", subtree.input);
  out.attribute("conditions", subtree.conditions);
  out.attribute("route", subtree.route);
  out.attribute("covers_new_branch", subtree.coversNewBranch);
  writeObjects(out, "siblings", subtree.siblings, [](json::OStream& each, const Assignment& input) {
    writeAssignment(each, "input", input);
  });
}

Subtree readSubtree(const Fields& fields) {
  Subtree subtree{readAssignment(fields, "input"), fields.number("conditions"),
                  fields.number("route"), fields.truth("covers_new_branch")};
  for (const Fields& sibling : fields.objects("siblings"))
    subtree.siblings.push_back(readAssignment(sibling, "input"));
  return subtree;
}

void writeSplitPath(json::OStream& out, const std::pair<const uint64_t, SplitPath>& path) {
  out.attribute("id", path.first);
  out.attribute("test", path.second.test);
  out.attribute("merged", path.second.isMerged);
}

} // namespace

std::string formatProgress(const Progress& progress) {
  return formatVersionedObject(0, [&](json::OStream& out) {
    out.attribute("program", progress.program);
    out.attribute("plan", progress.plan);
    out.attribute("jobs", progress.jobs);
    out.attribute("job", progress.job);
    if (progress.range.from) writeAssignment(out, "from", *progress.range.from);
    if (progress.range.to) writeAssignment(out, "to", *progress.range.to);
    if (progress.stoppedBecause) out.attribute("stopped", asText(*progress.stoppedBecause));
    writeList(out, "provisional_tests",
              {progress.provisionalTests.begin(), progress.provisionalTests.end()});
    writeObjects(out, "open", progress.open, writeSubtree);
    writeObjects(out, "split_paths", progress.splitPaths, writeSplitPath);
  });
}

Progress parseProgress(std::string_view text, const std::filesystem::path& file) {
  constexpr std::string_view what = "record of progress";
  const CutArray open(text, "open");
  const CutArray splitPaths(open.rest, "split_paths");
  const json::Object object = parseVersionedObject(splitPaths.rest, file, what);
  const Fields fields{object, file, what};
  if (!fields.objects("open").empty() || !fields.objects("split_paths").empty())
    failAsDamaged(file, what, "its lists are malformed");
  Progress progress{.program = fields.text("program"),
                    .plan = fields.text("plan"),
                    .jobs = fields.number("jobs"),
                    .job = fields.number("job")};
  if (fields.has("from")) progress.range.from = readAssignment(fields, "from");
  if (fields.has("to")) progress.range.to = readAssignment(fields, "to");
  if (fields.has("stopped")) progress.stoppedBecause = fields.text("stopped");
  if (fields.has("provisional_tests"))
    for (const std::string& name : fields.list("provisional_tests"))
      progress.provisionalTests.insert(name);
  for (const std::string_view item : open.items)
    progress.open.push_back(readSubtree({parseObject(item, file, what), file, what}));
  for (const std::string_view item : splitPaths.items) {
    const json::Object members = parseObject(item, file, what);
    const Fields path{members, file, what};
    progress.splitPaths[path.number("id")] = {path.text("test"), path.truth("merged")};
  }
  return progress;
}

} // namespace breakpath::suite
