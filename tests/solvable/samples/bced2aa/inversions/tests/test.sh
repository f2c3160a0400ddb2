#!/bin/sh
exec python /tests/grade.py
