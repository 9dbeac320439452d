#define STEPS 13
