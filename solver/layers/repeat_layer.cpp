// A loop that reads records asks, turn after turn, whether there can be one more. The formula then
// has every way to cut the input so far, but one short record, over and over, mostly answers it.
#include "solver/layers/layers.h"
#include "solver/layers/problem_size.h"

#include <optional>
#include <string>

namespace breakpath::solver {
namespace {

constexpr size_t leastBytes = 16;
constexpr size_t longestRecord = 8;

class RepeatLayer : public Layer {
public:
  RepeatLayer(Tools& tools, LayerPointer next) : tools_(tools), next_(std::move(next)) {}

  Answer solve(const Problem& problem) override {
    std::optional<Model> model =
        problem.variables.size() < leastBytes ? std::nullopt : guess(problem);
    return model ? Sat{std::move(*model)} : next_->solve(problem);
  }

private:
  std::optional<Model> guess(const Problem& problem) {
    ProblemSize size(problem.conditions);
    std::vector<Expr>& bytes = size.variables;
    std::erase_if(bytes, [](Expr variable) { return variable.width() != 8; });
    if (!size.isLarge() || bytes.size() < leastBytes) return std::nullopt;

    std::vector<std::string> records{"1", "a", "1 1", ""};
    while (records.back().size() < longestRecord)
      records.push_back(records.back() +
                        static_cast<char>(problem.start[bytes[records.back().size()].variable()]));
    for (const std::string& start : records)
      for (const char separator : {'\n', ' ', ','}) {
        const std::string record = start + separator;
        Model model = problem.start;
        for (size_t at = 0; at < bytes.size(); ++at)
          model.set(bytes[at].variable(), static_cast<uint8_t>(record[at % record.size()]));
        if (satisfies(tools_.evaluate, model, problem.conditions)) return model;
      }
    return std::nullopt;
  }

  Tools& tools_;
  LayerPointer next_;
};

} // namespace

LayerPointer repeatLayer(Tools& tools, LayerPointer next) {
  return std::make_unique<RepeatLayer>(tools, std::move(next));
}

} // namespace breakpath::solver
