// Finds the rows in which a comparison or a cast may go either way. The margin
// follows the operands' size in this run, so it suits inputs of any level.

#include <fenv.h>

enum { Sites = 8192, Modes = 3, Reach = 8, OwnErrorGain = 64 };
/// Two operands may each be off by 2^-16, and the rest is room.
static const double Margin = 0x1p-13;

/// Sums up the decisions that one place in the code makes in one row.
typedef struct {
  int count;
  double closest, size;
} Decisions;

static Decisions decisions[Sites][Modes][Rows];
static int mode, firstSite, lastSite;

static void decide(int site, double value, double threshold) {
  if (site >= Sites)
    abort();
  firstSite = site < firstSite ? site : firstSite;
  lastSite = site > lastSite ? site : lastSite;
  Decisions *made = &decisions[site][mode][row];
  double gap = fabs(value - threshold);
  made->closest = made->count++ ? fmin(made->closest, gap) : gap;
  if (isfinite(gap))
    made->size = fmax(made->size, fmax(fabs(value), fabs(threshold)));
}

static int isFragile(int site, int index) {
  const Decisions *nearest = decisions[site][0], *own = &nearest[index];
  double size = 0, error = 0;
  for (int i = index - Reach; i <= index + Reach; i++)
    if (i >= 0 && i < Rows)
      size = fmax(size, nearest[i].size);
  for (int i = 1; i < Modes; i++) {
    const Decisions *directed = &decisions[site][i][index];
    if (directed->count != own->count)
      return 1;
    error = fmax(error, fabs(directed->closest - own->closest));
  }
  return own->count && own->closest <= Margin * size + OwnErrorGain * error;
}

/// Prints the rows when rounding to nearest, up and down, and then a 1 for each
/// fragile row and a 0 for each other.
static void runModes(void (*kernel)(void), unsigned seed) {
  static const int directions[Modes] = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD};
  firstSite = Sites, lastSite = -1;
  for (mode = 0; mode < Modes; mode++) {
    fesetround(directions[mode]);
    RUN_ROWS(kernel, seed);
  }
  fesetround(FE_TONEAREST);
  for (int i = 0; i < Rows; i++) {
    int fragile = 0;
    for (int site = firstSite; site <= lastSite; site++)
      fragile |= isFragile(site, i);
    printf("%d\n", fragile);
  }
}

// These keep the operand's type, so that the source computes as it is written.
#define APART(value, other)                                                    \
  ({                                                                           \
    __auto_type operand = (value);                                             \
    decide(__COUNTER__, operand, other);                                       \
    operand;                                                                   \
  })
#define OFF_GRID(value, step) APART(value, (step) * round(operand / (step)))
#define RUN(kernel, seed) runModes(kernel, seed)
