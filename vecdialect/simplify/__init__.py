"""Where each lane of a value came from, and the cheapest ops that put it there."""
