#define STEPS 52
