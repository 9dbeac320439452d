// C++ without its library: constructors, new, local statics and destructors.
// RUN: taffo --board cv32e40p %s -o %t && taffo-run %t | FileCheck %s
// RUN: taffo --board cortex-m0plus %s -o %t && taffo-run %t | FileCheck %s

#include <stdint.h>
#include <stdio.h>

struct Noisy {
  const char *Name;
  explicit Noisy(const char *Name) : Name(Name) { printf("+%s ", Name); }
  virtual ~Noisy() { printf("-%s ", Name); }
};

struct alignas(64) Aligned {
  char Bytes[64];
};

Noisy Global("global");

static void useLocal() { static Noisy Local("local"); }

// CHECK: +global +local +heap -heap aligned 0 -local -global
int main() {
  useLocal();
  useLocal();
  delete new Noisy("heap");
  auto *Block = new Aligned[2];
  printf("aligned %d ", int(reinterpret_cast<uintptr_t>(Block) % 64));
  delete[] Block;
}
