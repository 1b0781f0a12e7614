"""Models for several tests to use, most of them seeded and random."""
