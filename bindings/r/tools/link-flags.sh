#!/bin/sh
# Prints the flags that link the Rust library, drop what is unused and export only R_init_markerstat.
case "$(uname -s)" in
  Darwin) echo "-Wl,-dead_strip -Wl,-exported_symbol,_R_init_markerstat" ;;
  *) echo "-Wl,--gc-sections -Wl,--exclude-libs,ALL -lpthread -ldl -lm" ;;
esac
