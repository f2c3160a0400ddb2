"""The verifier of pytensor-assumptions."""
