"""Rules for buffers and their views."""
