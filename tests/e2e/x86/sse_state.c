// Loops that are hot enough to be compiled, while MXCSR changes under them.
#define _GNU_SOURCE
#include <fenv.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <xmmintrin.h>

static sigjmp_buf escape;
static volatile int round_reached;
static float cells[1024] __attribute__((aligned(16)));

static void leave(int signal) { siglongjmp(escape, signal); }

static double harmonic(int terms, double scale) {
  double sum = 0;
  for (int n = terms; n >= 0; --n) {
    round_reached = n;
    sum += scale / (n + (scale > 0));
  }
  return sum;
}

int main(void) {
  static const int modes[] = {FE_TONEAREST, FE_DOWNWARD, FE_UPWARD, FE_TOWARDZERO};
  for (int round = 0; round < 400; ++round) {
    fesetround(modes[round % 4]);
    _MM_SET_FLUSH_ZERO_MODE(round & 4 ? _MM_FLUSH_ZERO_ON : _MM_FLUSH_ZERO_OFF);
    feclearexcept(FE_ALL_EXCEPT);
    const double sum = harmonic(300, round & 8 ? 1e-307 : 1);
    if (round >= 384) printf("%a %x\n", sum, _mm_getcsr());
  }
  signal(SIGSEGV, leave);
  signal(SIGFPE, leave);
  if (!sigsetjmp(escape, 1)) {
    for (int n = 0; n < 1000; n += n < 800 ? 4 : 1) {
      round_reached = n;
      _mm_store_ps(cells + n, _mm_set1_ps(n));
    }
  }
  printf("misaligned at %d: %g %g\n", round_reached, cells[803], cells[804]);
  if (!sigsetjmp(escape, 1)) {
    feenableexcept(FE_DIVBYZERO);
    printf("%g\n", harmonic(300, -1));
  }
  printf("divided by zero at %d\n", round_reached);
  return 0;
}
