#include "trial.h"

#include <complex.h>
#include <emmintrin.h>
#include <math.h>

typedef short Shorts __attribute__((vector_size(16)));

#define KEEP(vector) _mm_storeu_si128((__m128i *)&results[(resultCount += 2) - 2], (__m128i)(vector))

static void trial(unsigned round) {
  // The formulas below ask the solver nothing.
  if (digits[round % 16] != round % 16) return;
  const uint64_t words[4] = {known(anyNumber()), known(anyBits()), known(anyNumber()), known(anyBits())};
  const __m128i a = _mm_loadu_si128((const __m128i *)words);
  const __m128i b = _mm_loadu_si128((const __m128i *)(words + 2));
  const int count = small(40);
  record(_mm_movemask_epi8(_mm_cmpeq_epi8(a, _mm_set1_epi8(words[0]))));
  record(_mm_cvtsi128_si32(a)), record(_mm_extract_epi16(b, 5));
  KEEP(_mm_add_epi8(a, b)), KEEP(_mm_sub_epi32(a, b)), KEEP(_mm_mullo_epi16(a, b));
  KEEP(_mm_andnot_si128(a, b)), KEEP(_mm_cmpgt_epi16(a, b)), KEEP(_mm_cmplt_epi8(a, b));
  KEEP(_mm_min_epu8(a, b)), KEEP(_mm_max_epi16(a, b)), KEEP(_mm_avg_epu8(a, b));
  KEEP(_mm_adds_epu8(a, b)), KEEP(_mm_subs_epi16(a, b)), KEEP(_mm_sad_epu8(a, b));
  KEEP(_mm_madd_epi16(a, b)), KEEP(_mm_mulhi_epi16(a, b)), KEEP(_mm_mulhi_epu16(a, b));
  KEEP(_mm_packs_epi32(a, b)), KEEP(_mm_packus_epi16(a, b)), KEEP(_mm_packs_epi16(a, b));
  KEEP(_mm_slli_epi16(a, count)), KEEP(_mm_srli_epi64(a, count)), KEEP(_mm_srai_epi32(a, count));
  KEEP(_mm_slli_si128(a, 3)), KEEP(_mm_srli_si128(a, 5)), KEEP(_mm_shuffle_epi32(a, 0x1b));
  KEEP(_mm_shufflehi_epi16(a, 0x93)), KEEP(_mm_unpacklo_epi8(a, b)), KEEP(_mm_insert_epi16(a, count, 2));
  Shorts shorts = (Shorts)a;
  shorts += -(Shorts)b >> 3;
  KEEP(~shorts * 5), record(shorts[count % 8]);

  double complex z = (signed char)words[0] + (signed char)words[1] * I;
  z *= conj(z) - 2 * I;
  z = -z / 2 + 1;
  record(creal(z) * 8), record(cimag(z) * 8);
  static const double parts[] = {0, -1, 3, 1e308, INFINITY, -INFINITY, NAN};
  for (int turn = 0; turn < 40; ++turn) {
    double factors[4];
    for (int at = 0; at < 4; ++at) factors[at] = PICK(parts);
    z = __builtin_complex(factors[0], factors[1]) * __builtin_complex(factors[2], factors[3]);
    // Which NaN comes out differs between the compilers.
    record(isnan(creal(z)) ? 7 : isinf(creal(z))), record(isnan(cimag(z)) ? 7 : isinf(cimag(z)));
    z = 0;
  }
}
