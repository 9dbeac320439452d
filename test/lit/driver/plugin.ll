; RUN: %opt -passes='taffo<board=cv32e40p;maxBits=16;report=%t.json>' -S %s | FileCheck %s
; RUN: grep cv32e40p %t.json
; RUN: not %opt -passes='taffo<maxBit=16>' -S %s 2>&1 | FileCheck %s --check-prefix=BAD

; CHECK: target triple = "riscv32-
; CHECK: fadd float
; BAD: maxBit: unknown key; did you mean 'maxBits'?
define float @unannotated(float %x, float %y) {
  %sum = fadd float %x, %y
  ret float %sum
}
