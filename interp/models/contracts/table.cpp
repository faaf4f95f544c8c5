// The contracts of the C library, for x86-64. A null pointer meets each of them: where the function
// does not take one, the process crashes.
//
//   -      no pointer                     o      a pointer that is not followed
//   h      anything that is alive         s, S   a string; a wide one
//   r, w   so many bytes are read; written
//   b      at most so many bytes are written
//   t, T   a text is written, of at most so many bytes; wide characters
//   a3     at most as many bytes are written as the `socklen_t` behind argument 3 says
//   p      a `struct tm` of which only some members are written
//   e      a pointer that is handed back after `main` has returned
//   d      a `struct tm` whose date, time and `tm_isdst` are set
//   i, I   so many `iovec`s, whose buffers are read; written
//   F, W   a `printf` format, and then its arguments; a wide one
//   V      the same with a `va_list`      C      a `scanf` format, and then its arguments
//
// A size is a product of numbers and arguments, as in `w#2*8`. Without one, there is no limit.
#include "interp/models/contracts/table.h"

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Demangle/Demangle.h>

#include <algorithm>
#include <map>
#include <memory>

namespace breakpath::interp {
namespace {

struct Contract {
  /// Symbols, separated by spaces.
  std::string_view names;
  /// One clause for each argument, separated by spaces.
  std::string_view clauses;
};

constexpr Contract rows[] = {
    // Memory and strings
    {"memcpy memmove mempcpy __memcpy_chk __memmove_chk", "w#2 r#2"},
    {"bcopy", "r#2 w#2"},
    {"memset __memset_chk", "w#2"},
    {"bzero explicit_bzero", "w#1"},
    {"memcmp bcmp", "r#2 r#2"},
    {"swab", "r#2 w#2"},
    {"memfrob", "w#1"},
    {"free realloc reallocarray malloc_usable_size", "h"},
    {"strlen strfry basename __xpg_basename dirname atof atoi atol atoll a64l perror puts", "s"},
    {"strcoll strverscmp strcmp strcasecmp fnmatch strcoll_l", "s s - h"},
    {"wcscoll wcscasecmp wcsncasecmp wcscmp", "S S"},
    {"wcslen wcswidth", "S"},
    {"strxfrm", "t#2 s"},
    {"wcsxfrm", "T#2 S"},
    {"strtod strtof strtold strtol strtoul strtoll strtoull strtod_l strtol_l", "s w8 h h"},
    {"wcstod wcstof wcstold wcstol wcstoul wcstoll wcstoull", "S w8"},
    {"strerror_r __xpg_strerror_r", "- t#2"},
    {"mblen", "o"},
    {"mbtowc", "w4 o"},
    {"mbrtowc mbrtoc32", "w4 o - w8"},
    {"mbrlen", "o - w8"},
    {"mbsinit", "r8"},
    {"wctomb", "b"},
    {"wcrtomb", "b - w8"},
    {"mbstowcs", "b#2*4 s"},
    {"wcstombs", "b#2 S"},
    {"wctype wctrans", "s"},
    {"setlocale", "- s"},
    {"newlocale", "- s h"},
    {"uselocale freelocale duplocale", "h"},
    {"gettext textdomain", "s"},
    {"dgettext dcgettext bindtextdomain ngettext", "s s"},
    {"regcomp", "w64 s"},
    {"regexec", "r64 s - w#2*8"},
    {"regerror", "- r64 t#3"},
    {"regfree", "w64"},
    {"qsort qsort_r", "w#1*#2 - - o o"},
    {"bsearch", "h r#2*#3 - - o"},
    {"lfind", "h h r8 - o"},
    {"tsearch tfind tdelete", "h w8 o"},
    {"twalk tdestroy", "h o"},
    {"getopt __posix_getopt getopt_long getopt_long_only", "- h s h w4"},

    // Numbers
    {"frexp frexpf frexpl lgamma_r modff", "- w4"},
    {"modf", "- w8"},
    {"modfl", "- w16"},
    {"remquo remquof", "- - w4"},
    {"sincos", "- w8 w8"},
    {"sincosf", "- w4 w4"},
    {"nan nanf nanl", "s"},
    {"fegetenv fesetenv feholdexcept feupdateenv", "w32"},
    {"erand48 nrand48 jrand48 seed48", "w6"},
    {"getrandom getentropy arc4random_buf", "w#1"},

    // Formats
    {"printf warn warnx", "F"},
    {"vprintf vwarn vwarnx", "V"},
    {"fprintf dprintf syslog err errx __printf_chk", "h F"},
    {"vfprintf vdprintf vsyslog verr verrx __vprintf_chk", "h V"},
    {"error __fprintf_chk", "h - F"},
    {"__vfprintf_chk", "h - V"},
    {"sprintf", "t F"},
    {"vsprintf", "t V"},
    {"snprintf", "h - F"},
    {"vsnprintf", "h - V"},
    {"asprintf", "w8 F"},
    {"vasprintf", "w8 V"},
    {"wprintf", "W"},
    {"fwprintf", "h W"},
    {"swprintf", "h - W"},
    {"scanf", "C"},
    {"fscanf", "h C"},
    {"sscanf", "s C"},

    // Streams
    {"fopen popen", "s s"},
    {"freopen", "s s h"},
    {"fdopen", "- s"},
    {"fmemopen", "r#1 - s"},
    {"open_memstream", "w8 w8"},
    {"fclose pclose fflush fileno feof ferror clearerr rewind ftell ftello fseek fseeko fgetc getc "
     "_IO_getc fgetwc getwc getw flockfile funlockfile ftrylockfile setlinebuf fwide __fpurge "
     "__fpending",
     "h"},
    {"fputc putc _IO_putc ungetc fputwc putwc ungetwc putw", "- h"},
    {"fputs", "s h"},
    {"fputws", "S h"},
    {"fgets", "t#1 - h"},
    {"fgetws", "T#1 - h"},
    {"fread", "b#1*#2 - - h"},
    {"fwrite", "r#1*#2 - - h"},
    {"getline getdelim", "w8 w8 h h"},
    {"fgetpos fsetpos", "h w16"},
    {"setvbuf", "h w#3"},
    {"setbuffer", "h w#2"},
    {"setbuf", "h w8192"},
    {"openlog", "s"},

    // Files
    {"open creat access unlink remove mkdir rmdir chdir chmod chown truncate mkfifo opendir "
     "pathconf system mkstemp mkostemp mkdtemp memfd_create unsetenv putenv getenv secure_getenv "
     "dlopen",
     "s"},
    {"openat faccessat unlinkat mkdirat", "- s"},
    {"rename link symlink setenv", "s s"},
    {"read recv pread getdents", "- b#2"},
    {"write send pwrite", "- r#2"},
    {"readv preadv", "- I#2"},
    {"writev pwritev", "- i#2"},
    {"scandir", "s w8 o o"},
    {"stat lstat", "s w144"},
    {"fstat", "- w144"},
    {"fstatat", "- s w144"},
    {"statvfs", "s w112"},
    {"utime", "s r16"},
    {"utimes", "s r32"},
    {"readlink", "s b#2"},
    {"realpath", "s t4096"},
    {"getcwd gethostname getdomainname getlogin_r", "t#1"},
    {"tmpnam", "w20"},
    {"ttyname_r", "- t#2"},
    {"confstr", "- t#2"},
    {"pipe pipe2", "w8"},
    {"readdir closedir rewinddir dirfd telldir seekdir freeaddrinfo freeifaddrs dlclose "
     "iconv_close",
     "h"},
    {"dlsym", "h s"},
    {"glob", "s - o w72"},
    {"globfree", "w72"},
    {"ftw nftw", "s o"},
    {"mmap munmap mprotect mremap madvise msync mlock munlock __builtin_prefetch", "o o o o o"},
    {"tcgetattr", "- w60"},
    {"tcsetattr", "- - r60"},
    {"cfmakeraw", "w60"},

    // Time
    {"time", "w8"},
    {"ctime gmtime localtime", "r8"},
    {"gmtime_r localtime_r", "r8 w56"},
    {"ctime_r", "r8 w26"},
    {"asctime timegm", "r56"},
    {"mktime timelocal", "d"},
    {"asctime_r", "r56 w26"},
    {"strftime", "t#1 - s r56"},
    {"wcsftime", "T#1 - S r56"},
    {"strptime", "s s p"},
    {"gettimeofday", "w16 w8"},
    {"clock_gettime clock_getres getrlimit setrlimit", "- w16"},
    {"timespec_get", "w16"},
    {"nanosleep", "r16 w16"},
    {"clock_nanosleep", "- - r16 w16"},
    {"times", "w32"},
    {"getrusage", "- w144"},
    {"getitimer", "- w32"},
    {"setitimer", "- r32 w32"},

    // Processes and signals
    {"on_exit", "o e"},
    {"atexit at_quick_exit signal __sysv_signal pthread_atfork", "o o o"},
    {"uname", "w390"},
    {"sysinfo", "w112"},
    {"getpwnam getgrnam gethostbyname", "s"},
    {"getpwuid_r", "- w48 b#3 - w8"},
    {"getpwnam_r", "s w48 b#3 - w8"},
    {"sigemptyset sigfillset sigaddset sigdelset sigpending", "w128"},
    {"sigismember sigsuspend", "r128"},
    {"sigprocmask pthread_sigmask", "- r128 w128"},
    {"sigaction", "- r152 w152"},
    {"sigaltstack", "r24 w24"},
    {"wait", "w4"},
    {"waitpid", "- w4"},
    {"backtrace", "w#1*8"},
    {"pthread_mutex_init pthread_mutex_destroy pthread_mutex_lock pthread_mutex_trylock "
     "pthread_mutex_unlock",
     "w40 r4"},
    {"pthread_mutexattr_init pthread_mutexattr_destroy pthread_mutexattr_settype pthread_once "
     "pthread_key_create",
     "w4 o"},
    {"pthread_cond_init pthread_cond_destroy pthread_cond_signal pthread_cond_broadcast", "w48 r4"},
    {"pthread_rwlock_init pthread_rwlock_destroy pthread_rwlock_rdlock pthread_rwlock_wrlock "
     "pthread_rwlock_unlock",
     "w56 r8"},
    {"pthread_setspecific", "- o"},
    {"sem_init sem_destroy sem_wait sem_trywait sem_post", "w32"},

    // Sockets
    {"bind connect", "- r#2"},
    {"accept accept4 getsockname getpeername", "- a2 w4"},
    {"recvfrom", "- b#2 - - a5 w4"},
    {"sendto", "- r#2 - - r#5"},
    {"setsockopt", "- - - r#4"},
    {"getsockopt", "- - - a4 w4"},
    {"socketpair", "- - - w8"},
    {"poll", "r#1*8"},
    {"select", "- w128 w128 w128 w16"},
    {"inet_addr inet_network", "s"},
    {"inet_aton", "s w4"},
    {"inet_pton", "- s b"},
    {"inet_ntop", "- r4 t#3"},
    {"getaddrinfo", "s s r48 w8"},
};

/// glibc has most functions under several symbols.
std::string plainName(llvm::StringRef symbol) {
  for (const char* prefix : {"__isoc99_", "__isoc23_"}) symbol.consume_front(prefix);
  for (const char* suffix : {"_unlocked", "64"}) symbol.consume_back(suffix);
  return symbol.str();
}

std::vector<std::string> wordsOf(llvm::StringRef text) {
  const auto words = llvm::split(text, ' ');
  return {words.begin(), words.end()};
}

std::vector<std::string> parameterTypes(const std::string& symbol) {
  llvm::ItaniumPartialDemangler demangler;
  if (demangler.partialDemangle(symbol.c_str())) return {};
  const std::unique_ptr<char, decltype(&std::free)> list(
      demangler.getFunctionParameters(nullptr, nullptr), std::free);
  std::vector<std::string> types;
  int depth = 0;
  for (const char each : std::string_view(list ? list.get() : "")) {
    depth -= each == ')' || each == '>';
    if (depth == 0 ? each == '(' : depth == 1 && each == ',')
      types.emplace_back();
    else if (depth > 0 && (each != ' ' || !types.back().empty()))
      types.back() += each;
    depth += each == '(' || each == '<';
  }
  std::erase(types, "");
  return types;
}

bool isText(const std::string& type) {
  return type.ends_with('*') && (type.starts_with("char") || type.starts_with("wchar_t"));
}

/// Objects of the library's classes keep their own bounds. Characters come with a count, as a
/// range, or end.
std::vector<std::string> clausesByTypes(const std::string& symbol, size_t argumentCount) {
  const std::vector<std::string> types = parameterTypes(symbol);
  std::vector<std::string> clauses(std::max(argumentCount, types.size()), "h");
  const size_t first = clauses.size() - types.size();
  for (size_t at = 0; at < types.size(); ++at) {
    const bool isWide = types[at].starts_with("wchar_t");
    if (!isText(types[at])) continue;
    const bool isRead = types[at].ends_with("const*");
    const bool hasCount = at + 1 < types.size() && types[at + 1].ends_with("long");
    const bool isLine =
        symbol.find("getline") != std::string::npos || symbol.find("3getEP") != std::string::npos;
    std::string& clause = clauses[first + at];
    if (hasCount)
      clause = fmt::format("{}#{}*{}",
                           isRead              ? 'r'
                           : isLine && !isWide ? 't'
                                               : 'b',
                           first + at + 1, isWide ? 4 : 1);
    else if (std::ranges::count_if(types, isText) > 1)
      clause = "h";
    else
      clause = isRead ? (isWide ? "S" : "s") : (isWide ? "T" : "t");
  }
  return clauses;
}

} // namespace

std::optional<std::vector<std::string>> clausesOf(std::string_view symbol, size_t argumentCount) {
  static const auto index = [] {
    std::map<std::string, std::string_view, std::less<>> clauses;
    for (const Contract& row : rows)
      for (std::string& name : wordsOf(row.names)) clauses.emplace(std::move(name), row.clauses);
    return clauses;
  }();
  if (const auto found = index.find(plainName(symbol)); found != index.end())
    return wordsOf(found->second);
  if (symbol.starts_with("_Z")) return clausesByTypes(std::string(symbol), argumentCount);
  // The runtime of C++ is called by the compiler, with its own objects.
  if (symbol.starts_with("__cxa_") || symbol.starts_with("_Unwind_") || symbol == "__dynamic_cast")
    return std::vector<std::string>(argumentCount, "o");
  return std::nullopt;
}

} // namespace breakpath::interp
