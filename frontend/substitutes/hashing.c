// What std::unordered_map and std::hash leave to libstdc++.
typedef struct {
  float mostLoad;
  size_t nextResize;
} RehashPolicy;

typedef struct {
  _Bool isNeeded;
  size_t buckets;
} Rehash;

extern const size_t primes[305] __asm__("_ZNSt8__detail12__prime_listE");

static int isPrime(size_t number) {
  for (size_t divisor = 2; divisor < number; ++divisor)
    if (number % divisor == 0) return 0;
  return number > 1;
}

SUBSTITUTE("_ZNKSt8__detail20_Prime_rehash_policy11_M_next_bktEm",
           size_t bucketsFor(RehashPolicy* policy, size_t wanted)) {
  if (wanted == 0) return 1;
  size_t buckets = wanted;
  if (wanted <= 13) {
    while (!isPrime(buckets)) ++buckets;
  } else {
    size_t at = 0;
    while (at < 303 && primes[at] < wanted) ++at;
    buckets = primes[at];
  }
  policy->nextResize = (size_t)(buckets * (double)policy->mostLoad);
  return buckets;
}

SUBSTITUTE("_ZNKSt8__detail20_Prime_rehash_policy14_M_need_rehashEmmm",
           Rehash needRehash(RehashPolicy* policy, size_t buckets, size_t elements, size_t added)) {
  size_t total = elements + added;
  if (total <= policy->nextResize) return (Rehash){0, 0};
  if (policy->nextResize == 0 && total < 11) total = 11;
  const double least = total / (double)policy->mostLoad;
  if (least < buckets) {
    policy->nextResize = (size_t)(buckets * (double)policy->mostLoad);
    return (Rehash){0, 0};
  }
  const size_t enough = (size_t)least + 1;
  return (Rehash){1, bucketsFor(policy, enough > 2 * buckets ? enough : 2 * buckets)};
}

size_t __breakpath_settled(size_t word);

static size_t mix(size_t word) { return word ^ word >> 47; }

// Austin Appleby's MurmurHash64A.
SUBSTITUTE("_ZSt11_Hash_bytesPKvmm",
           size_t hashBytes(const unsigned char* bytes, size_t size, size_t seed)) {
  const size_t factor = 0xc6a4a7935bd1e995;
  size = __breakpath_settled(size);
  size_t hash = seed ^ size * factor;
  size_t at = 0;
  for (; at + 8 <= size; at += 8)
    hash =
        (hash ^ mix(__breakpath_settled(*(const size_t*)(bytes + at)) * factor) * factor) * factor;
  if (at < size) {
    size_t rest = 0;
    for (size_t shift = 0; at < size; ++at, shift += 8) rest |= (size_t)bytes[at] << shift;
    hash = (hash ^ __breakpath_settled(rest)) * factor;
  }
  return mix(mix(hash) * factor);
}
