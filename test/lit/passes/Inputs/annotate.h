#include <stdio.h>
#include <stdlib.h>

#define ANN(Text) __attribute__((annotate(Text)))
#define APART __attribute__((noinline))
