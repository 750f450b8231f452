"""Rules for tensors."""
