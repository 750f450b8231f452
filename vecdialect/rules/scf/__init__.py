"""Rules for structured control flow."""
