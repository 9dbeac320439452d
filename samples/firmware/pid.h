#ifndef PID_H
#define PID_H

#include <taffo.h>

#ifdef __cplusplus
extern "C" {
#endif

/* One step of the controller: from a speed error to a drive in [-1, 1]. */
float stepController(float Error TAFFO_RANGE(-200, 200));

#ifdef __cplusplus
}
#endif

#endif
