"""Means under the named laws."""
