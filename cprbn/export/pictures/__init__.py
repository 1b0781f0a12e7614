"""Pictures, as DOT and SVG."""
