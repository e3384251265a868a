"""Reads folders, archives and bundles that were saved."""
