#include "suite/files/progress.h"

#include "suite/encoding/json.h"
#include "suite/files/packed_subtrees.h"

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

/// From a file that has `open` in place of `paths`.
Subtree readSubtree(const Fields& fields) {
  Subtree subtree{NamedModel::of(readAssignment(fields, "input")), fields.number("conditions"),
                  fields.number("route"), fields.truth("covers_new_branch")};
  for (const Fields& sibling : fields.objects("siblings"))
    subtree.siblings.push_back(NamedModel::of(readAssignment(sibling, "input")));
  return subtree;
}

void writeReplayed(json::OStream& out, const std::pair<const std::string, Outcome>& test) {
  out.attribute("test", test.first);
  if (test.second.exitStatus) out.attribute("exit_status", *test.second.exitStatus);
  if (test.second.bug) out.attribute("bug", *test.second.bug);
}

void readReplayed(const Fields& fields, Progress& progress) {
  Outcome& outcome = progress.replayed[fields.text("test")];
  if (fields.has("exit_status")) outcome.exitStatus = fields.number("exit_status");
  if (fields.has("bug")) outcome.bug = fields.text("bug");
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
    if (!progress.stamp.empty()) out.attribute("stamp", progress.stamp);
    if (!progress.replayed.empty()) writeObjects(out, "replayed", progress.replayed, writeReplayed);
    const PackedSubtrees packed = pack(progress.open);
    writeList(out, "variables", packed.variables);
    writeRaw(out, "paths", '"' + packed.text + '"');
    writeObjects(out, "split_paths", progress.splitPaths, writeSplitPath);
  });
}

Progress parseProgress(std::string_view text, const std::filesystem::path& file) {
  constexpr std::string_view what = "record of progress";
  const CutArray open(text, "open");
  const CutArray splitPaths(open.rest, "split_paths");
  const json::Object object = parseVersionedObject(splitPaths.rest, file, what);
  const Fields fields{object, file, what};
  if ((fields.has("open") && !fields.objects("open").empty()) ||
      !fields.objects("split_paths").empty())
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
  if (fields.has("stamp")) progress.stamp = fields.text("stamp");
  if (fields.has("replayed"))
    for (const Fields& test : fields.objects("replayed")) readReplayed(test, progress);
  if (!fields.has("open") &&
      !unpack({fields.list("variables"), fields.text("paths")}, progress.open))
    failAsDamaged(file, what, "its paths are malformed");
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
