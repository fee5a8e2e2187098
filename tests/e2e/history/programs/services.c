/* Uses what a recording's meaning rests on: files, clocks, memory, signals and floating point. It has no C
   library, so that its recording holds only this code. Everything that it learns goes into `digest`. */
static unsigned digest;
static volatile int ticks;

static int call(int number, int a, int b, int c, int d) {
  __asm__ volatile("int $0x80" : "+a"(number) : "b"(a), "c"(b), "d"(c), "S"(d) : "memory");
  digest = digest * 31 + number;
  return number;
}

static void learn(const void* bytes, int count) {
  for (const unsigned char* byte = bytes; count-- > 0; ++byte) digest = digest * 31 + *byte;
}

static void on_alarm(int signal) { ticks += signal; }

static void use_files(void) {
  char buffer[256] = {0};
  const int file = call(5, (int)"note", 0102, 0600, 0);
  call(4, file, (int)"abcdef", 6, 0);
  call(19, file, 2, 0, 0);
  call(3, file, (int)buffer, 9, 0);
  call(197, file, (int)buffer + 16, 0, 0);
  call(6, file, 0, 0, 0);
  call(38, (int)"note", (int)"moved", 0, 0);
  call(10, (int)"moved", 0, 0, 0);
  call(5, (int)"moved", 0, 0, 0);
  call(3, 0, (int)buffer + 128, 9, 0);
  call(355, (int)buffer + 160, 8, 0, 0);
  learn(buffer, sizeof buffer);
}

static void use_time(void) {
  int time[4] = {0, 0, 0, 50};
  call(48, 14, (int)on_alarm, 0, 0);
  call(104, 0, (int)time, 0, 0);
  for (int poll = 0; poll < 3500; ++poll) {
    call(265, 1, (int)time, 0, 0);
    learn(time, 8);
    digest += ticks;
  }
  time[0] = 0, time[1] = 30000000;
  call(162, (int)time, 0, 0, 0);
}

static void use_floats(void) {
  typedef float Four __attribute__((vector_size(16)));
  Four lanes = {1, 2, 3, 1e-30F};
  for (int round = 1; round < 200; ++round) {
    long double value = round;
    __asm__("fsin; fabs; fld1; fxch; fyl2x; fsqrt; fxam" : "+t"(value));
    learn(&value, 10);
    value = round;
    __asm__("fcos; f2xm1; fld1; fpatan" : "+t"(value));
    learn(&value, 10);
    lanes = __builtin_ia32_sqrtps(lanes * lanes / 3 + __builtin_ia32_rcpps(lanes));
    learn(&lanes, sizeof lanes);
    digest += __builtin_ia32_stmxcsr();
  }
}

__attribute__((force_align_arg_pointer)) void _start(void) {
  const int mapping[6] = {0, 8192, 3, 0x22, -1, 0};
  call(45, call(45, 0, 0, 0, 0) + 5000, 0, 0, 0);
  *(int*)call(90, (int)mapping, 0, 0, 0) = 1;
  use_files();
  use_time();
  use_floats();
  char text[9] = "........\n";
  for (int digit = 0; digit < 8; ++digit) text[digit] = "0123456789abcdef"[digest >> 4 * digit & 15];
  call(4, 1, (int)text, sizeof text, 0);
  call(1, 0, 0, 0, 0);
}
