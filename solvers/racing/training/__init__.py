"""Trains the network that reads the road from one frame."""
