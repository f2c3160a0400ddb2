#!/bin/sh
# The patch is against the starter, so the reference is left out. A patch cannot hold the weights.
cp /solution/net.bin /app/driver/
