# Writes each block of a page that follows a line with a file's name, such as `tool.c`:, into `folder`.
/^```/ { inside = !inside; if (!inside) file = ""; next }
inside && file { print >file }
!inside && /^`[^`]+`:$/ { file = folder "/" substr($0, 2, length($0) - 3) }
