// The kernel of a program that has no host side.

#include <unistd.h>

extern "C" {
int programMain(int Count, char **Arguments) __asm__("main");

void __hero_main() {
  char Name[] = "";
  char *Arguments[] = {Name, nullptr};
  _exit(programMain(1, Arguments));
}
}
