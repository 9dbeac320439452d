#include <taffo.h>

float smooth(float Sample TAFFO_RANGE(-1, 1));
float blend(float Old, float New);
