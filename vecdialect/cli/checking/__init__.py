"""The parts of `vec-check`: running a tool, reading a dump, and reporting on many functions."""
