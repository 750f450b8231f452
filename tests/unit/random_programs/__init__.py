"""What tests add to the product's random programs: arguments for them, oracles, and long runs."""
