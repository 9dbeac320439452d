#ifndef CONSOLE_H
#define CONSOLE_H

#include <cstdint>

void printLine(std::int32_t Number);

#endif
