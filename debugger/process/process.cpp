#include "debugger/process/process.h"

#include "debugger/checkpoints/kernel_history.h"
#include "debugger/checkpoints/memory_history.h"
#include "debugger/launch/launch.h"
#include "debugger/process/runner.h"
#include "debugger/process/shared_core.h"
#include "support/error.h"
#include "support/stopwatch.h"

#include <algorithm>
#include <cstdio>

namespace breakpath::debugger {
namespace {

/// Set in a FILE of glibc's while it reads bytes that were pushed back.
constexpr int readsFromBackup = 0x100;

struct Snapshot final : Checkpoint {
  MemoryImage memory;
  KernelImage kernel;
  ProcessorState processor;
  InputProgress input;
  std::optional<Stop> ending;

  const uint8_t* page(Address address) const override { return memory.page(address); }
  bool isWritable(Address address) const override {
    const Region* region = memory.layout->find(address);
    return region && region->isWritable();
  }
  const Registers& registers() const override { return processor.registers; }
  const InputProgress& progress() const override { return input; }
  bool canBeRestored() const override { return kernel.canBeRestored(); }
};

/// One fork of the pristine process.
struct Child {
  Child(int pid, const Runner::Context& context, LayoutReader& layouts, const Launch& launch)
      : memory(pid), runner(context, memory), memoryHistory(memory, layouts, context.control),
        kernelHistory(pid, context.control, launch.scratchFolder()) {}

  RemoteMemory memory;
  Runner runner;
  MemoryHistory memoryHistory;
  KernelHistory kernelHistory;
  /// A restore failed half-way.
  bool isTorn = false;
};

std::vector<AddressRange> privateRanges(const runtime::Description& description) {
  std::vector<AddressRange> ranges{{{runtime::controlAddress}, {runtime::privateEnd}}};
  for (const uint64_t pages : description.nearPages)
    ranges.push_back({{pages}, {pages + runtime::NearPages::size}});
  return ranges;
}

LibraryAddresses libraryOf(const runtime::Description& found) {
  std::vector<Address> strings;
  for (const uint64_t address : found.strings) strings.push_back({address});
  return {
      {found.errorNumber},    {found.streams[0]},       {found.streams[1]},
      {found.streams[2]},     {found.characterClasses}, {found.lowerCaseTable},
      {found.upperCaseTable}, {found.environment},      {{found.vectors[0]}, {found.vectors[1]}},
      std::move(strings),     {found.openings},         found.libraryVersion};
}

} // namespace

struct Process::Session {
  Session(const LaunchOptions& options, const Cancellation& cancellation)
      : cancellation(cancellation), launch(options, Launch::Debugged),
        watchdog(options, cancellation) {
    launch.setInput({.strings = options.strings});
    launch.start();
    layouts.emplace(privateRanges(launch.control().description), launch.scratchFolder());
    startChild();
    // Only now has the runtime described all of it.
    library = libraryOf(launch.control().description);
  }

  void startChild() {
    tracer.release();
    const int pid = launch.forkChild();
    const std::filesystem::path& program = launch.modules().front().path;
    tracer.attach(program, pid);
    sharedCore.gather(tracer.serverPid());
    ++statistics.launches;
    const Runner::Context context{tracer,   launch.control(), decoder,
                                  watchdog, cancellation,     statistics};
    child = std::make_unique<Child>(pid, context, *layouts, launch);
    lseek(launch.standardInput(), 0, SEEK_SET);
    if (!child->runner.awaitStart())
      throw UserError(program.string() + " was lost as it started", "try again");
  }

  InputProgress progress() const {
    const auto stream = child->memory.load<FILE>(library.standardInput);
    const auto consumed =
        child->memory.load<runtime::Consumption>({launch.control().description.consumption});
    // `stdin` may have been opened again on another file.
    const bool isOriginal =
        child->memory
            .load<runtime::Opening>(library.openings + offsetof(runtime::Openings, descriptors))
            .kind == runtime::Opening::None;
    return {.standardInputOffset =
                static_cast<uint64_t>(lseek(launch.standardInput(), 0, SEEK_CUR)),
            .endOfFileFlag = isOriginal && (stream._flags & _IO_EOF_SEEN) != 0,
            .hasPushedBackByte = isOriginal && (stream._IO_read_ptr < stream._IO_read_end ||
                                                ((stream._flags & readsFromBackup) &&
                                                 stream._IO_save_base < stream._IO_save_end)),
            .readCalls = consumed.readCalls,
            .calls = launch.inputFunctions().callsIn(consumed)};
  }

  bool restore(const Snapshot& target) {
    RemoteSystemCalls remoteCalls(launch.control());
    child->kernelHistory.planRestore(target.kernel, remoteCalls);
    child->memoryHistory.planRestore(target.memory, target.kernel.freeDescriptor(), remoteCalls);
    if (!remoteCalls.arePossible() || (remoteCalls.count() > 0 && !child->runner.makeRemoteCalls()))
      return false;
    if (!child->memoryHistory.restore(target.memory)) return false;
    child->runner.rewindTo(target.processor, target.ending);
    lseek(launch.standardInput(), static_cast<off_t>(target.input.standardInputOffset), SEEK_SET);
    ++statistics.rewinds;
    return true;
  }

  /// Lives for as long as one request to the process takes.
  struct Request {
    explicit Request(Session& session) : stopwatch(session.statistics.time) {
      session.sharedCore.follow(pin);
    }
    Stopwatch stopwatch;
    CorePin pin;
  };

  const Cancellation& cancellation;
  SharedCore sharedCore;
  ProcessStatistics statistics;
  Launch launch;
  Tracer tracer;
  Watchdog watchdog;
  Decoder decoder;
  LibraryAddresses library;
  std::optional<LayoutReader> layouts;
  std::unique_ptr<Child> child;
};

Process::Process(const LaunchOptions& options, const Cancellation& cancellation)
    : session_(std::make_unique<Session>(options, cancellation)) {}

Process::~Process() = default;

const std::vector<Module>& Process::modules() const { return session_->launch.modules(); }
const LibraryAddresses& Process::library() const { return session_->library; }
const ProcessStatistics& Process::statistics() const { return session_->statistics; }

void Process::setInput(const Input& input) { session_->launch.setInput(input); }

void Process::setReservations(std::span<const Reservation> reservations) {
  if (reservations.size() > runtime::Control::maxReservations)
    throw UserError("too many allocations have a size that depends on input",
                    "analyze a shorter input");
  runtime::Control& control = session_->launch.control();
  control.reservationCount = 0;
  for (const auto& [ordinal, bytes] : reservations)
    control.reservations[control.reservationCount++] = {ordinal, bytes};
  std::sort(control.reservations, control.reservations + reservations.size(),
            [](const auto& left, const auto& right) { return left.ordinal < right.ordinal; });
}

Stop Process::runTo(Anchor anchor, uint64_t visit) {
  const Session::Request request(*session_);
  return visit == 0 ? Stop{} : session_->child->runner.runTo(anchor, visit);
}

Stop Process::runToAny(std::span<const Address> breakpoints) {
  const Session::Request request(*session_);
  return session_->child->runner.runToAny(breakpoints);
}

Stop Process::runFor(std::chrono::milliseconds time) {
  const std::chrono::milliseconds usual = session_->watchdog.exchangeHangLimit(time);
  Stop stop = runToAny({});
  session_->watchdog.exchangeHangLimit(usual);
  return stop;
}

Stop Process::runUntilAccess(std::span<const AddressRange> code, AddressRange data,
                             uint64_t patience) {
  const Session::Request request(*session_);
  return session_->child->runner.runUntilAccess(code, data, patience);
}

const Registers& Process::registers() { return session_->child->runner.processor().registers(); }

uint64_t Process::floatResult(unsigned index) {
  return static_cast<uint64_t>(session_->child->runner.processor().state().floats.xmm.at(index));
}

unsigned __int128 Process::longDoubleResult() {
  return session_->child->runner.processor().state().floats.x87[0];
}

std::vector<NativeFrame> Process::backtrace(size_t limit) {
  const Session::Request request(*session_);
  return session_->child->runner.processor().backtrace(limit);
}

bool Process::read(Address address, std::span<uint8_t> bytes) {
  return session_->child->runner.breakpoints().readOriginal(address, bytes);
}

bool Process::write(Address address, std::span<const uint8_t> bytes) {
  return session_->child->memory.write(address, bytes);
}

std::shared_ptr<const Checkpoint> Process::checkpoint() {
  const Session::Request request(*session_);
  Child& child = *session_->child;
  auto snapshot = std::make_shared<Snapshot>();
  snapshot->memory = child.memoryHistory.capture();
  snapshot->kernel = child.kernelHistory.capture();
  snapshot->processor = child.runner.processor().state();
  snapshot->input = session_->progress();
  snapshot->ending = child.runner.ending();
  return snapshot;
}

bool Process::restore(const std::shared_ptr<const Checkpoint>& checkpoint) {
  const Session::Request request(*session_);
  Child& child = *session_->child;
  if (child.isTorn || child.runner.isSpent()) return false;
  child.isTorn = !session_->restore(static_cast<const Snapshot&>(*checkpoint));
  return !child.isTorn;
}

void Process::restart() {
  const Stopwatch stopwatch(session_->statistics.time);
  session_->startChild();
}

void Process::moveStandardInput(uint64_t offset, bool endOfFileFlag) {
  lseek(session_->launch.standardInput(), static_cast<off_t>(offset), SEEK_SET);
  const RemoteMemory& memory = session_->child->memory;
  const Address stream = session_->library.standardInput;
  const int flags = memory.load<int>(stream + offsetof(FILE, _flags)) & ~_IO_EOF_SEEN;
  memory.store(stream + offsetof(FILE, _flags), flags | (endOfFileFlag ? _IO_EOF_SEEN : 0));
  // stdio then asks the kernel where it is.
  memory.store(stream + offsetof(FILE, _offset), off_t{-1});
}

std::vector<std::string> Process::takeRefusals() {
  runtime::Control& control = session_->launch.control();
  return {control.refusals, control.refusals + std::exchange(control.refusalCount, 0)};
}

Reply Process::askDebugger(const std::string& command) {
  // This also brings LLDB's registers and frames up to date.
  backtrace(1);
  Reply reply = session_->tracer.ask(command);
  session_->child->isTorn |= reply.mayHaveChangedProcess;
  return reply;
}

uint64_t Process::takeUsedSources() {
  return std::exchange(session_->launch.control().usedSources, 0);
}

uint64_t Process::takeSeenOwnFiles() {
  return std::exchange(session_->launch.control().seenOwnFiles, 0);
}

uint64_t Process::takeWrittenOwnFiles() {
  return std::exchange(session_->launch.control().writtenOwnFiles, 0);
}

uint64_t Process::openedSources() const { return session_->launch.control().openedSources; }

bool Process::sawUsersFiles() const { return session_->launch.control().sawUsersFiles; }

std::string Process::takeWantedFile() {
  char* name = session_->launch.control().wantedFile;
  std::string file = name;
  *name = 0;
  return file;
}

bool Process::takeLookAtInput() {
  return std::exchange(session_->launch.control().lookedAtInput, false);
}

} // namespace breakpath::debugger
