add_library(plain STATIC plain.c)
