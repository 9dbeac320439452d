#include <stdint.h>

extern uint32_t DataImage[], DataStart[], DataEnd[], BssStart[], BssEnd[];
extern uint32_t StackTop[];

int main(void);

/* Asks for a reset, which ends QEMU under -no-reboot. */
_Noreturn void _exit(int Status) {
  (void)Status;
  *(volatile uint32_t *)0xE000ED0C = 0x05FA0004;
  for (;;) {
  }
}

void resetHandler(void) {
  for (uint32_t *From = DataImage, *To = DataStart; To < DataEnd;)
    *To++ = *From++;
  for (uint32_t *To = BssStart; To < BssEnd;)
    *To++ = 0;
  _exit(main());
}

void defaultHandler(void) { _exit(1); }
void sysTickHandler(void) __attribute__((weak, alias("defaultHandler")));

__attribute__((section(".vectors"))) void (*const Vectors[16])(void) = {
    (void (*)(void))StackTop, resetHandler, defaultHandler, defaultHandler,
    [15] = sysTickHandler};
