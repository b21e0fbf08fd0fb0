# Reads a release's header, and writes a C program that prints its layout as static assertions.

function state(expression, relation) {
  printf "  printf(\"_Static_assert(%s %s %%ld, \\\"\\\");\\n\", (long)(%s));\n", expression, relation, expression
}

BEGIN {
  print "#include <markerstat.h>\n#include <stdio.h>\nint main(void) {\n  puts(\"#include <markerstat.h>\");"
}
/^ *\/\// { next }
/^typedef struct .* \{$/ { name = $3; next }
# Padding is zero in every release, so a later one may give it a name and a use.
name != "" && /^  .*;$/ && !/ reserved;$/ {
  field = $NF
  gsub(/[*;]/, "", field)
  state("offsetof(" name ", " field ")", "==")
  state("sizeof(((" name " *)0)->" field ")", "==")
}
name != "" && /^\}/ { structs[name]; name = "" }
/^  MSTAT_[A-Z0-9_]+ = / { state($1, "==") }
# A struct that is a parameter by value can never grow. For one that is a field, its size is stated above.
name == "" && match($0, /[ (]struct mstat_[a-z_]+ [a-z_]+[,)]/) {
  split(substr($0, RSTART + 1), words, " ")
  by_value[words[2]]
}
END {
  for (name in structs) state("sizeof(" name ")", name in by_value ? "==" : ">=")
  print "}"
}
