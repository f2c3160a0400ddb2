#!/bin/sh
# The patch is against the starter, so the reference is left out.
