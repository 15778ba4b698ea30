"""Akinci and Philippides 2019."""
