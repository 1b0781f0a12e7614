"""Rewrites of a ground theory that keep its distribution, and make it easier to solve."""
