#include "suite/remedies.h"

#include <array>

namespace breakpath::suite {
namespace {

using enum Incompleteness::Kind;

constexpr std::string_view goOn = "Go on with --resume, or run the command again.";
constexpr std::string_view lessMemory =
    "Try a smaller --input-size, or use --function on code that needs less memory.";
constexpr std::string_view finishJobs =
    "Run each job with `breakpath run --resume`, and join them with `breakpath gather`.";
constexpr std::string_view nameFiles =
    "Give the program's arguments yourself, after --, and name its files with --file. With "
    "--inputs named it gets no arguments.";
constexpr std::string_view mendCall =
    "This is undefined behaviour. Make the call agree with the function's definition.";
constexpr std::string_view avoidProcesses =
    "Threads and other processes are not followed. Use --function on the code that they run.";

/// For a cause that needs other advice than the rest of its kind.
struct SpecialRemedy {
  Incompleteness::Kind kind;
  /// A part of the message.
  std::string_view phrase;
  std::string_view remedy;
};

constexpr auto specialRemedies = std::to_array<SpecialRemedy>({
    {Limit, "(--max-time)",
     "Raise --max-time, or ask for less: a smaller --input-size, or one --function."},
    {Limit, "(--max-paths)", "Raise --max-paths, or try a smaller --input-size."},
    {Limit, "(--max-memory)", "Raise --max-memory, or try a smaller --input-size."},
    {Limit, "(--max-depth)",
     "Raise --max-depth. If input can keep a loop going, give that input a smaller size."},
    {Limit, "(--stop-at-bug)", "Leave out --stop-at-bug to explore the rest."},
    {Limit, "interrupted", goOn},
    {Limit, "the rest is left to", finishJobs},
    {Limit, "the job has not run", finishJobs},
    {Limit, "workers kept dying", "Go on with --resume and fewer --jobs, which need less memory."},
    {Limit, "the heap is full", lessMemory},
    {Limit, "the recursion is too deep", lessMemory},
    {Limit, "a symbolic object is larger", "Make the object smaller in the harness."},
    {Limit, "only the findings and their tests", "Free some space, and run the command again."},
    {ConcretizedValue, "an argument of `fopen", nameFiles},
    {ConcretizedValue, "an argument of `open", nameFiles},
    {SolverGaveUp, "cannot be counted", "Give the input a smaller size, as with --stdin 0..4."},
    {SolverGaveUp, "cannot work back through",
     "Look at this line yourself. If you know an input that matters here, give it with --seed."},
    {Hang, "this loop",
     "Use --function on the code that the loop runs, or let a harness end the loop."},
    {Unchecked, "--access-budget", "Raise --access-budget."},
    {Unchecked, "has no source",
     "Build that code with -g and keep its sources, or name where they are with --source-map."},
    {Unchecked, "unchecked, as ",
     "Rewrite that function in a form that Clang 19 reads, or check it with `breakpath replay` on "
     "a sanitizer build."},
    {NarrowInput, "; try --", "Start a new run, with the flag that is named."},
    {NarrowInput, "admit no input",
     "Loosen the assumptions, or give the input the size that they need, as with --stdin."},
    {NarrowInput, "was taken as it came",
     "To try all of its results, name the function with --input-function. If it fills a buffer, "
     "let a harness fill that from standard input."},
    {SourceMismatch, "is not on this machine", "Install that compiler, or build the program here."},
    {SourceMismatch, "there was no time", "Run the command again, or raise --max-time."},
    {Unsupported, "the program forks", avoidProcesses},
    {Unsupported, "the program starts a thread", avoidProcesses},
    {Unsupported, "the program calls exec", avoidProcesses},
    {Unsupported, "the program was kept from",
     "Name the function that does this with --input-function. It then does not run, and may return "
     "anything."},
    {Unsupported, "the program uses more than", lessMemory},
    {Unsupported, "the debugger", "Run `breakpath doctor`, and then the command again."},
    {Unsupported, "a caller and its callee disagree", mendCall},
    {Unsupported, "with too few arguments", mendCall},
    {Unsupported, "more arguments than were passed", mendCall},
    {Unsupported,
     "no driver: ", "Write a harness for the function, or name a function that calls it."},
    {Unsupported, "no time left for it", "Raise --max-time, or name fewer functions."},
    {Unsupported, "(--stop-at-bug)", "Leave out --stop-at-bug to explore the rest."},
    {Unsupported, "interrupted", goOn},
});

/// The compiler refuses a kind that is missing here.
std::string_view usualRemedy(Incompleteness::Kind kind) {
  switch (kind) {
  case ConcretizedValue:
    return "Only one value was tried there. If it goes to code without source, build that with "
           "-g, or name the function with --input-function. Otherwise give more inputs with "
           "--seed, or use --function on the code that follows.";
  case SolverGaveUp: return "Raise --solver-time, or try a smaller --input-size.";
  case Divergence:
  case UnconfirmedFinding:
    return "Run `breakpath replay` on a build with -fsanitize=address,undefined, and fix what it "
           "shows. If it shows nothing, this is a fault of breakpath: please report it.";
  case UninitializedValue:
    return "Initialise that memory. --check uninitialized-read shows where it is read.";
  case Hang:
    return "If the program waits for something, name the function that waits with "
           "--input-function. Otherwise use --function on a part that ends sooner.";
  case Unsupported:
    return "No flag makes breakpath follow this. Use --function on the code around it, or leave it "
           "out of the build that you analyze.";
  case Limit: return goOn;
  case MissingJob: return "Restore that job or run it, and use `breakpath gather` again.";
  case SourceMismatch:
    return "Analyze a fresh build made with -g -O0, and give breakpath the flags of that build.";
  case Unchecked:
    return "Check that code with `breakpath replay` on a build with -fsanitize=address, or replace "
           "it with plain C in the build that you analyze.";
  case NarrowInput:
    return "Name what the program takes from outside with --arg, --env, --file or "
           "--input-function.";
  }
  return goOn;
}

} // namespace

std::string_view remedyFor(const Incompleteness& reason) {
  for (const SpecialRemedy& each : specialRemedies)
    if (each.kind == reason.kind && reason.message.find(each.phrase) != std::string::npos)
      return each.remedy;
  return usualRemedy(reason.kind);
}

} // namespace breakpath::suite
