"""Rank-one terms in place of noisy-or findings, corrected by importance sampling."""
