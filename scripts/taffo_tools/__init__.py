"""Building, running and comparing programs, for the benchmarks and the tests."""
