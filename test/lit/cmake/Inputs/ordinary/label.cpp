// LINT: -DLABEL=nullptr
extern "C" const char *label() { return LABEL; }
