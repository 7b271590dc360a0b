"""Cutting the noise from commands' output, and keeping the raw output."""
