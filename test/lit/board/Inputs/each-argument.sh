#!/bin/sh
# Usage: each-argument.sh RUNNER PROGRAM -- ARGUMENT...
# Runs the program once for each argument, and prints each exit status.
runner=$1
program=$2
shift 3
for argument; do
  "$runner" "$program" "$argument"
  echo "status $?"
done
