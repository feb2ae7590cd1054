"""Covey: a host for coding agents' terminals."""

__version__ = "0.2.0"
