"""The gnss-nav verifier. What an attempt may see as well is in navscore and navharness."""
