#include "tests/debugger/running.h"

#include "debugger/checkpoints/page_table.h"
#include "debugger/runtime/heap.h"

#include <doctest/doctest.h>

#include <random>

#include <sys/syscall.h>

using namespace breakpath;
using namespace breakpath::debugger;
using namespace breakpath::debugger::testing;

namespace {

/// Each round changes memory of every kind, and folds a sample of all of it into `digest`.
constexpr const char* churn = R"(
  #include <sys/mman.h>
  enum { size = 1 << 20, slots = 6 };
  unsigned long digest, state = 1;
  char zeroed[size], filled[size] = {1}, *blocks[slots], *maps[slots];
  unsigned long next(unsigned long n) { return ((state = state * 6364136223846793005 + 1) >> 33) % n; }
  void sample(char* bytes) { for (int i = 0; bytes && i < size; i += 4096) digest = digest * 3 + bytes[i]; }
  void scribble(char* bytes) { if (bytes) bytes[next(256) * 4096] += 1 + next(99); }
  int main(void) {
    char local[size] = {0}, *bottom = sbrk(size);
    for (;;) {
      char **block = &blocks[next(slots)], **map = &maps[next(slots)];
      switch (next(6)) {
      case 0: free(*block), *block = malloc(size + next(size)); break;
      case 1:
        if (*map) munmap(*map, size);
        *map = mmap(0, size, PROT_READ, (next(2) ? MAP_SHARED : MAP_PRIVATE) | MAP_ANONYMOUS, -1, 0);
        break;
      case 2: if (*map) madvise(*map, size / 2, MADV_DONTNEED); break;
      case 3: if (*map) munmap(*map, size), *map = 0; break;
      case 4: *(char*)sbrk(4096) = 1; break;
      }
      if (*map) mprotect(*map, size, PROT_READ | PROT_WRITE), scribble(*map), mprotect(*map, size, PROT_READ);
      char* all[] = {zeroed, filled, local, bottom, *block};
      for (int i = 0; i < 5; ++i) scribble(all[i]), sample(all[i]);
      for (int i = 0; i < slots; ++i) sample(blocks[i]), sample(maps[i]);
      mark();
    }
  })";

void jumpBetweenRounds() {
  Running run(churn);
  std::vector<std::shared_ptr<const Checkpoint>> checkpoints;
  std::vector<long> digests;
  for (int round = 0; round < 60; ++round) {
    REQUIRE(run.runTo("mark").reason == Stop::Arrived);
    checkpoints.push_back(run->checkpoint());
    digests.push_back(run.global("digest"));
  }
  std::mt19937 random(1);
  for (int jump = 0; jump < 60; ++jump) {
    CAPTURE(jump);
    if (jump == 30) run->restart();
    const size_t round = random() % 55;
    const size_t further = 1 + random() % 4;
    REQUIRE(run->restore(checkpoints[round]));
    REQUIRE(run.runTo("mark", further).reason == Stop::Arrived);
    REQUIRE(run.global("digest") == digests[round + further]);
    if (jump % 2 == 0) checkpoints[round + further] = run->checkpoint();
  }
}

} // namespace

TEST_CASE("any checkpoint can follow any other") { jumpBetweenRounds(); }

TEST_CASE("rewinding needs neither a recent kernel nor fixed addresses") {
  withoutSystemCalls({SYS_userfaultfd, SYS_ioctl, SYS_personality}, jumpBetweenRounds);
}

TEST_CASE("a checkpoint serves every kind of page, whatever happens later") {
  Running run(R"(
    const char text[] = "constant";
    char* huge;
    long counter = 1;
    int main(void) {
      huge = calloc(1, 1L << 33);
      huge[1L << 32] = 5;
      mark();
      return huge[1L << 32]++ + counter++;
    })");
  run.runTo("mark");
  const auto checkpoint = run->checkpoint();
  const auto huge = run.load<Address>(run.address("huge"));
  const uint8_t patch = 20;
  REQUIRE(run->write(huge + (uint64_t{1} << 32), {&patch, 1}));
  CHECK(run.finish() == 21);

  const auto byteAt = [&](Address address) {
    const uint8_t* page = checkpoint->page({address.value & ~(Checkpoint::pageSize - 1)});
    return page ? page[address.value % Checkpoint::pageSize] : -1;
  };
  CHECK(byteAt(run.address("text")) == 'c');
  CHECK(byteAt(run.address("counter")) == 1);
  CHECK(byteAt(huge + (uint64_t{1} << 32)) == 5);
  CHECK(byteAt(huge + (uint64_t{1} << 31)) == 0);
  CHECK(byteAt({runtime::programArena.base + offsetof(runtime::HeapHeader, blockCount)}) == 1);
  CHECK(byteAt({0}) == -1);
  CHECK(byteAt({~uint64_t{0}}) == -1);
  CHECK(checkpoint->isWritable(huge));
  CHECK(!checkpoint->isWritable(run.address("text")));
  uint8_t byte = 0;
  CHECK(!run->read({16}, {&byte, 1}));

  REQUIRE(run->restore(checkpoint));
  CHECK(run.finish() == 6);
}

TEST_CASE("descriptors, files, libraries and signals are rewound") {
  Running run(R"(
    #include <dlfcn.h>
    #include <sys/stat.h>
    int caught;
    void handle(int signal) { ++caught; }
    int main(int argc, char** argv) {
      char bytes[8] = "", folder[64];
      int self = open(argv[0], O_RDONLY), copy = dup(self), made = creat("made here", 0600);
      FILE* temporary = tmpfile();
      EXPECT(self == 3 && read(self, bytes, 1) == 1 && write(made, "ab", 2) == 2);
      double (*root)(double) = dlsym(dlopen("libm.so.6", RTLD_NOW), "sqrt");
      sigset_t set = {0};
      sigaddset(&set, SIGUSR2);
      sigaction(SIGUSR1, &(struct sigaction){.sa_handler = handle, .sa_flags = SA_RESETHAND}, 0);
      umask(027);
      mark();

      EXPECT(read(self, bytes, 1) == 1 && read(copy, bytes + 1, 2) == 2 && !strcmp(bytes, "ELF"));
      EXPECT(write(made, "c", 1) == 1 && fputs("x", temporary) >= 0 && !fflush(temporary));
      EXPECT(lseek(fileno(temporary), 0, SEEK_END) == 1);
      EXPECT(fgets(bytes, 8, fopen("made here", "r")) && !strcmp(bytes, "abc"));
      EXPECT(!rename("made here", "renamed") && !unlink("renamed") && access("renamed", F_OK));
      EXPECT(root(9) == 3 && getchar() == 'i' && umask(0) == 027);
      EXPECT(!raise(SIGUSR1) && caught == 1);
      sigprocmask(SIG_BLOCK, &set, &set);
      EXPECT(!sigismember(&set, SIGUSR2) && signal(SIGTERM, SIG_IGN) == SIG_DFL);
      EXPECT(strcmp(getcwd(folder, 64) ?: "", "/dev") && !chdir("/dev"));
      closefrom(0);
      return 0;
    })");
  run->setInput({"i"});
  const auto start = run->checkpoint();
  REQUIRE(run.runTo("mark").reason == Stop::Arrived);
  const auto middle = run->checkpoint();
  for (const auto& checkpoint : {middle, middle, start, middle}) {
    REQUIRE(run->restore(checkpoint));
    CHECK(run.finish() == 0);
  }
  run->restart();
  REQUIRE(run->restore(middle));
  CHECK(run.finish() == 0);
  CHECK(run->takeRefusals().empty());
  CHECK(!std::filesystem::exists("made here"));
}

TEST_CASE("a checkpoint that holds a pipe is not restored, and an earlier one is") {
  Running run(
      "int main(void) { int ends[2]; pipe(ends); mark(); return write(ends[1], ends, 3); }");
  const auto start = run->checkpoint();
  run.runTo("mark");
  const auto withPipe = run->checkpoint();
  CHECK(run.finish() == 3);
  REQUIRE(run->restore(start));
  CHECK(!run->restore(withPipe));
  run->restart();
  REQUIRE(run->restore(start));
  CHECK(run.finish() == 3);
}

TEST_CASE("copies of a page table are independent") {
  std::mt19937_64 random(2);
  const auto anyPage = [&] { return Address{(random() % 70 << 12) + (random() % 3 << 44)}; };
  std::vector<std::pair<PageTable, std::map<Address, uint8_t>>> versions(1);
  for (int step = 0; step < 2000; ++step) {
    auto [table, model] = versions[random() % 4 ? versions.size() - 1 : random() % versions.size()];
    const AddressRange range{anyPage(), anyPage()};
    if (random() % 8 == 0) {
      table.erase(range);
      std::erase_if(model, [&](const auto& entry) { return range.contains(entry.first); });
    } else {
      table.set(range.begin, {model[range.begin] = step});
    }
    versions.emplace_back(table, model);
  }
  for (const auto& [table, model] : versions) {
    std::vector<Address> held;
    table.addDifferences({}, held);
    std::map<Address, uint8_t> found;
    for (const Address page : held) found[page] = *table.find(page);
    REQUIRE(found == model);
  }
}
