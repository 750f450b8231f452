"""One function per op. Each module is named after a dialect, and is loaded when one of its ops is met."""
