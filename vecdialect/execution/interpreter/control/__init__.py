"""The ops that need the machine: they run regions, call functions, print, or use global memory."""
