"""Proves that one function does what another does, on all inputs. `prover.prove` is the way in."""
