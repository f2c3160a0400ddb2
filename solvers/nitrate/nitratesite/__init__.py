"""The files of a site and of a forecast, and how a forecast is measured."""
