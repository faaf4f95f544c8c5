#include "tests/debugger/running.h"

#include "debugger/launch/replay.h"
#include "debugger/runtime/heap.h"

#include <doctest/doctest.h>

#include <random>

#include <unistd.h>

using namespace breakpath;
using namespace breakpath::debugger;
using namespace breakpath::debugger::testing;

namespace {

struct SparseMemory {
  std::map<uint64_t, uint64_t> words;
  uint64_t load(uint64_t address) { return words[address]; }
  void store(uint64_t address, uint64_t word) { words[address] = word; }
};
using Heap = runtime::Heap<SparseMemory>;

} // namespace

TEST_CASE("the heap's blocks lie apart, are found again, and wait before they are reused") {
  SparseMemory memory;
  Heap heap(memory, runtime::programArena);
  std::mt19937_64 random(3);
  std::vector<uint64_t> live;
  std::map<uint64_t, uint64_t> freedAt;
  uint64_t freed = 0;
  uint64_t reused = 0;
  for (uint64_t ordinal = 0; ordinal < 3000; ++ordinal) {
    REQUIRE(heap.allocationCount() == ordinal);
    const uint64_t size = random() % (uint64_t{1} << random() % 24);
    const uint64_t alignment = random() % 8 ? 16 : 256;
    const uint64_t block = heap.allocate(size, size, alignment);
    const uint64_t address = heap.address(block);
    REQUIRE((heap.isAllocated(block) && heap.capacity(block) >= size && address % alignment == 0));
    REQUIRE((heap.find(address - 1) == block && heap.find(address + size) == block));
    if (block > 0)
      REQUIRE(heap.address(block - 1) + heap.capacity(block - 1) + Heap::gap <= address);
    if (const auto earlier = freedAt.extract(block)) {
      REQUIRE(freed - earlier.mapped() >= Heap::quarantineBytes);
      ++reused;
    }
    live.push_back(block);
    if (live.size() < 20) continue;
    std::swap(live[random() % live.size()], live.back());
    heap.release(live.back());
    REQUIRE(!heap.isAllocated(live.back()));
    freedAt[live.back()] = freed += heap.capacity(live.back()) + Heap::gap;
    live.pop_back();
  }
  CHECK(reused > 1000);
  CHECK(heap.allocate(Heap::largestSize + 1, Heap::largestSize + 1) == Heap::noBlock);
  CHECK(heap.allocationCount() == 3000);
  CHECK(heap.find(runtime::programArena.base) == Heap::noBlock);
}

TEST_CASE("the program's blocks are where and what the interpreter predicts") {
  Running run(R"(
    unsigned char* blocks[6];
    int all(unsigned char* bytes, int from, int to, int value) {
      while (from < to) if (bytes[from++] != value) return 0;
      return 1;
    }
    int main(void) {
      blocks[0] = malloc(10);
      EXPECT(all(blocks[0], 0, 10, 0xbe) && all(blocks[0], 10, 16, 0));
      printf("the library's buffer lies %s\n", "elsewhere");
      blocks[1] = malloc(5000);
      EXPECT(all(blocks[1], 0, 4096, 0xbe) && all(blocks[1], 4096, 100000, 0));
      blocks[2] = calloc(3, 7);
      EXPECT(all(blocks[2], 0, 21, 0));
      blocks[3] = strndup("abcdef", 3);
      blocks[4] = realloc(blocks[3], 6);
      EXPECT(!memcmp(blocks[4], "abc\0\xbe\xbe", 6) && !strcmp(blocks[3], "abc"));
      EXPECT(!malloc(-1) && errno == ENOMEM && !calloc(1L << 40, 1L << 40));
      EXPECT(!realloc(blocks[4], 0));
      blocks[5] = aligned_alloc(512, 1);
      mark();

      memset(blocks[1], 1, 100000), free(blocks[1]), free(malloc(20 << 20));
      EXPECT(malloc(100000) == blocks[1] && all(blocks[1], 4096, 100000, 0));
      return 0;
    })");
  const Reservation reservations[] = {{7, 5}, {1, 100'000}};
  run->setReservations(reservations);
  REQUIRE(run.runTo("mark").reason == Stop::Arrived);

  SparseMemory memory;
  Heap heap(memory, runtime::programArena);
  const auto next = [&](uint64_t reserve, uint64_t alignment = 16) {
    return heap.address(heap.allocate(0, reserve, alignment));
  };
  const std::array predicted{next(10), next(100'000), next(21), next(4), next(6), next(1, 512)};
  CHECK(run.load<std::array<uint64_t, 6>>(run.address("blocks")) == predicted);
  CHECK(run.finish() == 0);
}

TEST_CASE("time and chance are the same under the debugger and in a replay") {
  Running run(R"(
    #include <sys/random.h>
    #include <sys/time.h>
    int main(void) {
      unsigned long noise, more, sum = time(0) + getpid();
      struct timeval now;
      getrandom(&noise, sizeof noise, 0);
      read(open("/dev/urandom", O_RDONLY), &more, sizeof more);
      for (time_t end = time(0) + 2; time(0) < end;) usleep(10);
      gettimeofday(&now, 0);
      EXPECT(noise && more != noise);
      return 100 + (sum + noise + more + now.tv_usec + clock()) % 151;
    })");
  const int status = run.finish();
  CHECK(status >= 100);
  CHECK(replay({run.program.path()}, {}).exitStatus == status);
}

TEST_CASE("the program changes no file, opens no socket and runs no command") {
  const TemporaryFolder home;
  writeFile(home / "kept", "precious");
  Running run(R"(
    #include <spawn.h>
    #include <sys/socket.h>
    #include <sys/stat.h>
    #include <sys/syscall.h>
    int main(int argc, char** argv) {
      char word[16], *touch[] = {"touch", "spawned", 0};
      struct stat status;
      pid_t child;
      EXPECT(!chdir(argv[1]) && fgets(word, 16, fopen("kept", "r")) && !strcmp(word, "precious"));
      FILE* copy = fopen("kept", "r+");
      EXPECT(fputs("sp", copy) >= 0 && !fclose(copy) && fgets(word, 16, fopen("kept", "r")));
      EXPECT(!strcmp(word, "specious") && !fclose(fopen("kept", "w")) && !rename("kept", "moved"));
      EXPECT(access("kept", F_OK) && !syscall(SYS_unlink, "moved") && access("moved", F_OK));
      EXPECT(!mkdir("folder", 0700) && creat("folder/../folder/inner", 0600) > 0 && rmdir("folder"));
      EXPECT(truncate("kept", 0) && chmod("kept", 0));
      EXPECT(syscall(SYS_socket, AF_INET, SOCK_STREAM, 0) == -1 && errno == EACCES);
      EXPECT(system("touch ran") == -1 && !popen("touch piped", "r"));
      EXPECT(posix_spawnp(&child, "touch", 0, 0, touch, environ) == EACCES);
      EXPECT(kill(atoi(argv[2]), 0) == -1 && errno == EPERM);
      EXPECT(write(creat("new", 0600), "abc", 3) == 3 && !stat("./new", &status) && status.st_size == 3);
      EXPECT(!fopen("nowhere/new", "w") && errno == ENOENT && !rename("new", "kept"));
      return 0;
    })",
              "gcc", {.arguments = {home.path(), std::to_string(getpid())}});
  CHECK(run.finish() == 0);
  CHECK(run->takeRefusals() == std::vector<std::string>{"truncate", "chmod", "socket", "system",
                                                        "popen", "posix_spawn", "kill"});
  CHECK(run->takeRefusals().empty());
  const ReplayResult replayed =
      replay({run.program.path(), {home.path(), std::to_string(getpid())}}, {});
  CHECK((replayed.exitStatus == 0 && replayed.signal == 0));
  CHECK(readFile(home / "kept") == "precious");
  CHECK(std::distance(std::filesystem::directory_iterator(home.path()), {}) == 1);
}

TEST_CASE("the runtime never calls the program's own versions of library functions") {
  Running run(R"(
    int socket(int, int, int);
    long calls;
    void* memset(void* to, int byte, size_t size) { return ++calls, to; }
    void* memcpy(void* to, const void* from, size_t size) { return ++calls, to; }
    size_t strlen(const char* text) { return ++calls, 0; }
    int main(int argc, char** argv) {
      free(realloc(strdup(argv[0]), 100));
      close(open(argv[0], O_RDONLY)), sleep(1), signal(SIGINT, SIG_IGN), socket(1, 1, 0);
      return calls;
    })",
              "gcc", {}, {"-rdynamic"});
  CHECK(run.finish() == 0);
}
