/* glibc's headers ask for this file when pointers have 32 bits. */
