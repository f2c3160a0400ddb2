"""The benchmark of pytensor-assumptions."""
