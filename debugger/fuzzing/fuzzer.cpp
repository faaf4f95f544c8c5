#include "debugger/fuzzing/fuzzer.h"

#include "debugger/launch/launch.h"
#include "debugger/launch/runtime_library.h"
#include "support/error.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/SHA1.h>

#include <fstream>
#include <random>
#include <thread>

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>

namespace breakpath::debugger {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;
using runtime::Field;
using runtime::FieldValue;
using runtime::Mailbox;
using runtime::Packed;

/// Runs leak what they do not free, so the process starts again when it has this much.
constexpr uint64_t mostMemory = uint64_t{1} << 30;
constexpr unsigned mostFutileStarts = 8;

constexpr const char* sanitizerOptions =
    "halt_on_error=0:detect_leaks=0:symbolize=0:print_legend=0:print_summary=0:"
    "malloc_context_size=0:max_malloc_fill_size=64:"
    "allocator_may_return_null=1:max_allocation_size_mb=256:quarantine_size_mb=1:"
    "clear_shadow_mmap_threshold=67108864:"
    "detect_odr_violation=0:detect_container_overflow=0:alloc_dealloc_mismatch=0:handle_segv=0:"
    "handle_sigbus=0:handle_sigfpe=0:use_sigaltstack=0:allocator_release_to_os_interval_ms=-1";

std::shared_ptr<Mailbox> mapMailbox(const fs::path& path) {
  const Descriptor file(
      checked(open(path.c_str(), O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0600), "open"));
  checked(ftruncate(file.get(), sizeof(Mailbox)), "ftruncate");
  void* shared = mmap(nullptr, sizeof(Mailbox), PROT_READ | PROT_WRITE, MAP_SHARED, file.get(), 0);
  checked(shared == MAP_FAILED ? -1 : 0, "mmap");
  return {static_cast<Mailbox*>(shared),
          [](Mailbox* mailbox) { munmap(mailbox, sizeof *mailbox); }};
}

std::string formatDictionary(const std::vector<std::string>& words) {
  std::string text;
  for (const std::string& word : words) {
    text += '"';
    for (const unsigned char byte : word) text += fmt::format("\\x{:02x}", byte);
    text += "\"\n";
  }
  return text;
}

std::string_view bytesOf(const Packed& packed) {
  return {reinterpret_cast<const char*>(packed.bytes),
          std::min(packed.size, runtime::maxPackedSize)};
}

/// The name that libFuzzer gives it in the corpus.
std::string fileNameOf(std::string_view packed) {
  return llvm::toHex(llvm::SHA1::hash(llvm::arrayRefFromStringRef(packed)), true);
}

/// Takes no more than the queue can hold, whatever its counts say.
template <unsigned Size>
std::vector<std::string> drain(runtime::Queue<Size>& queue) {
  std::vector<std::string> inputs;
  for (const Packed* front = nullptr; inputs.size() < Size && (front = queue.front());
       ++queue.taken)
    inputs.emplace_back(bytesOf(*front));
  queue.taken = queue.written.load();
  return inputs;
}

uint64_t residentBytesOf(int pid) {
  uint64_t size = 0, pages = 0;
  std::ifstream(fmt::format("/proc/{}/statm", pid)) >> size >> pages;
  return pages * getpagesize();
}

} // namespace

Fuzzer::Fuzzer(Options options)
    : options_(std::move(options)),
      mailboxFile_(options_.folder / fmt::format("mailbox-{}", getpid())),
      mailbox_(mapMailbox(mailboxFile_)) {
  const InputFunctions functions(options_.launch.inputFunctions);
  options_.launch.strings.clear();
  const uint64_t room = runtime::maxPackedSize / options_.parts.size() - sizeof(Packed::Length);
  std::string layout;
  for (const FuzzedPart& part : options_.parts) {
    if (part.least > room || layout_.fieldCount == runtime::maxFields)
      throw UserError("the input is too large", "");
    const Field::Kind kind = part.string             ? Field::Source
                             : part.function.empty() ? Field::StandardInput
                                                     : Field::Results;
    const uint32_t number =
        part.string ? options_.launch.strings.size() : functions.numberOf(part.function);
    const Field& field = layout_.fields[layout_.fieldCount++] = {
        kind,
        number,
        part.bits,
        part.isOptional,
        static_cast<uint32_t>(part.least),
        static_cast<uint32_t>(std::min(part.greatest, room)),
        part.greatest == 0 ? 0 : part.weight};
    layout.append(reinterpret_cast<const char*>(&field), sizeof field);
    if (!part.string) continue;
    options_.launch.strings.push_back(*part.string);
    layout_.inputArguments += part.string->channel == Channel::Argument;
  }
  corpus_ = options_.folder / fmt::format("corpus-{:x}", std::hash<std::string>()(layout));
  fs::create_directories(corpus_);
  writeFile(mailboxFile_.string() + ".dict", formatDictionary(options_.dictionary));
}

Fuzzer::~Fuzzer() = default;

void Fuzzer::give(const Input& input) {
  known_.insert(fileNameOf(toGive_.emplace_back(pack(input))));
}

std::string Fuzzer::pack(const Input& input) const {
  std::vector<InputString> strings = input.strings;
  std::deque<std::string> texts;
  std::vector<FieldValue> values;
  for (const FuzzedPart& part : options_.parts) {
    std::string& text = texts.emplace_back();
    bool isAbsent = false;
    if (part.string) {
      const auto match = std::ranges::find_if(strings, [&](const InputString& each) {
        return each.channel == part.string->channel && each.name == part.string->name;
      });
      isAbsent = match == strings.end();
      if (!isAbsent) text = match->bytes, strings.erase(match);
    } else if (part.function.empty()) {
      text = input.standardInput;
    } else if (const auto results = input.results.find(part.function);
               results != input.results.end()) {
      for (const uint64_t& bits : results->second)
        text.append(reinterpret_cast<const char*>(&bits), (part.bits + 7) / 8);
    } else if (part.function == runtime::objectFunction) {
      for (const InputString& string : strings)
        if (string.channel == Channel::Object) text += string.bytes;
    }
    values.push_back({reinterpret_cast<const uint8_t*>(text.data()),
                      static_cast<uint32_t>(text.size()), isAbsent});
  }
  const auto packed = std::make_unique_for_overwrite<Packed>();
  layout_.pack(values.data(), *packed);
  return std::string(bytesOf(*packed));
}

Input Fuzzer::unpack(std::string_view packed) const {
  std::vector<FieldValue> values(options_.parts.size());
  layout_.unpack(reinterpret_cast<const uint8_t*>(packed.data()), packed.size(), values.data());
  Input input;
  bool argumentsHaveEnded = false;
  for (size_t i = 0; i < values.size(); ++i) {
    const FuzzedPart& part = options_.parts[i];
    const std::string bytes(values[i].bytes, values[i].bytes + values[i].size);
    if (part.string) {
      bool isAbsent = values[i].isAbsent && part.isOptional;
      if (part.string->channel == Channel::Argument) isAbsent = argumentsHaveEnded |= isAbsent;
      if (!isAbsent) input.strings.push_back({part.string->channel, part.string->name, bytes});
    } else if (part.function.empty()) {
      input.standardInput = bytes;
    } else {
      const size_t size = (part.bits + 7) / 8;
      for (size_t at = 0; at + size <= bytes.size(); at += size)
        bytes.copy(reinterpret_cast<char*>(&input.results[part.function].emplace_back()), size, at);
    }
  }
  return input;
}

void Fuzzer::start() {
  uint64_t longest = 0;
  for (const Field& field : std::span(layout_.fields, layout_.fieldCount))
    longest += field.greatest + sizeof(Packed::Length);
  LaunchOptions launch = options_.launch;
  launch.program = findRuntimeLibrary("breakpath-fuzzer");
  // Time, memory and crashes are our business, and its clock is the runtime's.
  launch.arguments = {mailboxFile_,
                      corpus_,
                      fmt::format("-max_len={}", longest),
                      "-len_control=0",
                      fmt::format("-seed={}", std::random_device()() | 1),
                      "-verbosity=0",
                      "-reload=0",
                      "-timeout=0",
                      "-rss_limit_mb=0",
                      "-malloc_limit_mb=0",
                      "-detect_leaks=0",
                      "-purge_allocator_interval=-1",
                      "-print_funcs=0",
                      "-exact_artifact_path=/dev/null"};
  if (!options_.dictionary.empty())
    launch.arguments.push_back("-dict=" + mailboxFile_.string() + ".dict");
  launch.arguments.insert(launch.arguments.end(), {"--", options_.launch.program});
  std::ranges::copy(options_.launch.arguments, std::back_inserter(launch.arguments));

  launch_ = std::make_unique<Launch>(launch, Launch::Fuzzer);
  launch_->setFuzzed(options_.library, options_.folder);
  launch_->setInput({.strings = launch.strings});
  mailbox_->layout = layout_;
  runsAtStart_ = runsSeen_ = mailbox_->runs;
  corpusAtStart_ = std::distance(fs::directory_iterator(corpus_), {});
  stalled_ = {};
  launch_->start({{"ASAN_OPTIONS", sanitizerOptions}});
}

void Fuzzer::handOver() {
  for (Packed* slot = nullptr; !toGive_.empty() && (slot = mailbox_->given.back());
       toGive_.pop_front()) {
    slot->size = toGive_.front().copy(reinterpret_cast<char*>(slot->bytes), sizeof slot->bytes);
    ++mailbox_->given.written;
  }
}

bool Fuzzer::watch(std::chrono::nanoseconds elapsed, Harvest& harvest) {
  // In this order, the count of a process that has ended is its last.
  const bool hasEnded = launch_->awaitEnd(0ms).has_value();
  const uint64_t runs = mailbox_->runs;
  stalled_ = std::exchange(runsSeen_, runs) == runs ? stalled_ + elapsed : 0ns;
  if (!hasEnded && stalled_ < 1s + 4 * patience_) {
    if (stalled_ < patience_ || runs == runsAtStart_) return true;
    launch_->signal(runtime::interruptSignal);
    // It may be that every run is slow.
    constexpr uint64_t slowOneIn = 4;
    if (stalled_ - elapsed < patience_ && ++interruptions_ * slowOneIn > runs) patience_ *= 2;
    return true;
  }
  if (runs == runsAtStart_) {
    const std::string complaint = launch_->complaint();
    throw UserError(
        "the instrumented copy does not start" + (complaint.empty() ? "" : ": " + complaint), "");
  }
  const std::string_view last = bytesOf(mailbox_->current);
  harvest.suspects.push_back(unpack(last));
  // The next start would die of it again.
  std::error_code ignored;
  fs::remove(corpus_ / fileNameOf(last), ignored);
  futileStarts_ = runs - runsAtStart_ > corpusAtStart_ + 2 ? 0 : futileStarts_ + 1;
  if (futileStarts_ == mostFutileStarts) throw UserError("the instrumented copy keeps dying", "");
  return false;
}

void Fuzzer::collect(Harvest& harvest) {
  for (const std::string& packed : drain(mailbox_->suspects))
    harvest.suspects.push_back(unpack(packed));
  for (const std::string& packed : drain(mailbox_->pioneers))
    if (known_.insert(fileNameOf(packed)).second) harvest.pioneers.push_back(unpack(packed));
  // Listing a large corpus would take much of each turn.
  if (constexpr size_t filesPerTurn = 300; ++turnsSinceListing_ > known_.size() / filesPerTurn)
    collectCorpus(harvest);
}

void Fuzzer::collectCorpus(Harvest& harvest) {
  turnsSinceListing_ = 0;
  for (const fs::directory_entry& file : fs::directory_iterator(corpus_)) {
    if (known_.contains(file.path().filename())) continue;
    std::ifstream stream(file.path(), std::ios::binary);
    std::string packed(std::istreambuf_iterator<char>(stream), {});
    // It is still being written.
    if (packed.empty()) continue;
    known_.insert(file.path().filename());
    harvest.corpus.push_back(unpack(packed));
    // It may be another fuzzer's.
    toGive_.push_back(std::move(packed));
  }
}

Fuzzer::Harvest Fuzzer::runFor(std::chrono::milliseconds turn) {
  Harvest harvest;
  const Clock::time_point end = Clock::now() + turn;
  const uint64_t runsBefore = mailbox_->runs;
  handOver();
  if (launch_)
    launch_->signal(SIGCONT);
  else
    start();
  bool goesOn = true;
  for (Clock::time_point last = Clock::now();
       goesOn && last < end && !mailbox_->suspects.front();) {
    std::this_thread::sleep_for(4ms);
    const Clock::time_point now = Clock::now();
    goesOn = watch(now - std::exchange(last, now), harvest);
    handOver();
  }
  launch_->signal(SIGSTOP);
  if (!goesOn || residentBytesOf(launch_->pid()) > mostMemory) launch_.reset();
  collect(harvest);
  harvest.runs = mailbox_->runs - runsBefore;
  return harvest;
}

} // namespace breakpath::debugger
