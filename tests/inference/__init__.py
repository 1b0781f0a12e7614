"""Lifting, planning and the engines."""
