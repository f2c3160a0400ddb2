"""Instances, oracles and grading rules, shared by ./practice and the verifier."""
