"""Bayesian forecasts of nitrate in wells, through soil, unsaturated zone and aquifer."""
