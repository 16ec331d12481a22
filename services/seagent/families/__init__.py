"""The families of benchmarks."""
