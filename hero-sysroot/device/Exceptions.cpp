// Device code is compiled as the host's is, with exceptions and RTTI. It can't
// throw or use dynamic_cast, which fail to link, but classes and noexcept
// functions still refer to these.

#include <stdlib.h>

namespace std {
[[noreturn]] void terminate() noexcept { abort(); }
} // namespace std

extern "C" {
void __cxa_begin_catch() { abort(); }
void __cxa_end_catch() { abort(); }
void __gxx_personality_v0() { abort(); }
void _Unwind_Resume() { abort(); }

// The tables of type_info's subclasses. Only their addresses are used.
extern const int _ZTVN10__cxxabiv117__class_type_infoE = 0;
extern const int _ZTVN10__cxxabiv120__si_class_type_infoE = 0;
extern const int _ZTVN10__cxxabiv121__vmi_class_type_infoE = 0;
}
