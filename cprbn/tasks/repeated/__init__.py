"""One question under changing evidence, grounded and planned once: for cases, and for reuse."""
