#include "filter.h"

float blend(float Old, float New) { return 0.9f * Old + 0.1f * New; }
