extern "C" const char *label() { return LABEL; }
