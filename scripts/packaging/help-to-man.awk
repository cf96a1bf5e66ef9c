# Turns a command's --help into a man page. Variables: name, section, version, see_also, and
# summary if the help does not start with one. With verbatim=1 the help's own layout is kept.

function escaped(text,    parts, count, i) {
  count = split(text, parts, /\\/)
  text = parts[1]
  for (i = 2; i <= count; i++) text = text "\\e" parts[i]
  gsub(/-/, "\\-", text)
  gsub(/'/, "\\(aq", text)
  gsub(/`/, "\\(ga", text)
  return "\\&" text
}

function heading(title) {
  if (title != current) print ".SH " toupper(title)
  else print ".PP"
  current = title
}

NR == 1 {
  has_own_summary = !verbatim && $0 !~ /^Usage:/
  if (has_own_summary) summary = $0
  rest = match(summary, /\. /) ? substr(summary, RSTART + 2) : ""
  sub(/\.( .*)?$/, "", summary)
  print ".TH " toupper(name) " " section " \"\" \"Troupe " version "\" \"Troupe Manual\""
  print ".SH NAME\n" substr(escaped(name), 3) " \\- " substr(escaped(summary), 3)
  if (verbatim) print ".SH DESCRIPTION\n.nf"
  if (has_own_summary) next
}

verbatim { print escaped($0); next }

/^Usage:/ { heading("Synopsis"); sub(/^Usage:/, ""); block = "usage" }

/^ *$/ {
  if (block == "usage" && rest != "") { heading("Description"); print escaped(rest) }
  block = ""
  next
}

block == "usage" { sub(/^ +/, ""); print escaped($0) "\n.br"; next }

/^[A-Z][A-Za-z ]*:$/ { heading(substr($0, 1, length($0) - 1)); block = "list"; next }

# A term, and after two spaces its meaning. One that fills its column leaves only one space.
block == "list" && /^  [^ ]/ {
  term = substr($0, 3)
  meaning = ""
  if (match(term, /  +/)) {
    column = RSTART + RLENGTH
    meaning = substr(term, column)
    term = substr(term, 1, RSTART - 1)
  } else if (column && substr(term, column - 1, 1) == " ") {
    meaning = substr(term, column)
    term = substr(term, 1, column - 2)
  }
  print ".TP\n\\fB" escaped(term) "\\fR"
  if (meaning != "") print escaped(meaning)
  next
}

block == "" { heading(current ~ /^(Synopsis|Description)$/ ? "Description" : "Notes"); block = "text" }

{
  if (block == "text" && /^ /) print ".br"
  sub(/^ +/, "")
  print escaped($0)
}

END {
  if (verbatim) print ".fi"
  print ".SH SEE ALSO\n.nh\n.ad l\n" escaped(see_also)
}
