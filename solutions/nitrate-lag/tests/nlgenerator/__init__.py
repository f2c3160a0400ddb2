"""Simulated sites: a soil model that feeds MODFLOW 6, and the records that an agency keeps."""
