/* Taffo's annotations as macros, and the handlers of false ones.
 *
 *   float gain TAFFO_RANGE(0, 2);
 *   float state TAFFO_FINAL(-10, 10);
 *   float out TAFFO_TARGET(out);
 *
 * Arguments are numbers, or macros that expand to numbers. For a compiler
 * without the annotate attribute, such as GCC, the macros expand to nothing. */

#ifndef TAFFO_H
#define TAFFO_H

/* Any annotation, as a string. */
#if defined(__clang__)
#define TAFFO_ANNOTATE(text) __attribute__((annotate(text)))
#else
#define TAFFO_ANNOTATE(text)
#endif

/* Any annotation, unquoted, with the macros in it expanded. */
#define TAFFO(...) TAFFO_ANNOTATE(TAFFO_QUOTE(__VA_ARGS__))
#define TAFFO_QUOTE(...) #__VA_ARGS__

/* May be converted; its range is left to the analysis. */
#define TAFFO_SCALAR TAFFO_ANNOTATE("scalar()")

/* Holds inputs in [lo, hi]. */
#define TAFFO_RANGE(lo, hi) TAFFO_SCALAR_IN(lo, hi, "")

/* Holds inputs in [lo, hi] that are already off by up to `error`. */
#define TAFFO_RANGE_ERROR(lo, hi, error)                                       \
  TAFFO_SCALAR_IN(lo, hi, " error(" TAFFO_QUOTE(error) ")")

/* Always stays in [lo, hi], even where it feeds back into itself. */
#define TAFFO_FINAL(lo, hi) TAFFO_SCALAR_IN(lo, hi, " final")

/* Holds values in [lo, hi], as integers of `bits` bits with a given fraction.
 */
#define TAFFO_FORMAT(lo, hi, bits, fraction)                                   \
  TAFFO_SCALAR_IN(lo, hi, " type(" TAFFO_QUOTE(bits fraction) ")")

/* Stays floating point, and holds values in [lo, hi]. */
#define TAFFO_KEEP_FLOAT(lo, hi) TAFFO_SCALAR_IN(lo, hi, " disabled")

/* An output, called `name` in the report and in maxError. */
#define TAFFO_TARGET(name) TAFFO_ANNOTATE("target('" #name "') scalar()")

/* An output that always stays in [lo, hi]. */
#define TAFFO_TARGET_FINAL(name, lo, hi)                                       \
  TAFFO_ANNOTATE("target('" #name "') " TAFFO_SCALAR_TEXT(lo, hi, " final"))

#define TAFFO_SCALAR_IN(lo, hi, more)                                          \
  TAFFO_ANNOTATE(TAFFO_SCALAR_TEXT(lo, hi, more))
#define TAFFO_SCALAR_TEXT(lo, hi, more)                                        \
  "scalar(range(" TAFFO_QUOTE(lo, hi) ")" more ")"

#ifdef __cplusplus
extern "C" {
#endif

/* Called once for each place at which a value is outside its annotated range.
 * The program then carries on in floating point. The library's version prints
 * on a host and on a virtual board, and does nothing in other firmware. It is
 * weak, so a program replaces it by defining its own. */
void taffo_range_notice(const char *file, unsigned line, const char *variable,
                        const char *range);

/* Called in its place under overflow=trap, or if the program defines it. The
 * program aborts if it returns. The library's version prints to stderr. */
void taffo_range_failure(const char *file, unsigned line, const char *variable,
                         const char *range);

/* How often tuned code has fallen back on floating point so far. */
unsigned long taffo_fallbacks(void);

/* In a --profile-generate build, adds what has been recorded so far to the
 * profile, for a program that never exits. Otherwise it does nothing. */
void taffo_write_profile(void);

#ifdef __cplusplus
}
#endif

#endif /* TAFFO_H */
