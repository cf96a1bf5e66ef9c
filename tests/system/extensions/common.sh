# shellcheck shell=bash disable=SC2016,SC2154
# What the scenarios of extensions share.

# The folder in which `install_and_build` has run.
[[ ! -f built ]] || built=$(<built)

# install_and_build BUILD_FOLDER
install_and_build() {
  local manual=$tests/../docs/extensions.md
  mkdir manual
  sed -n '/^```cpp$/,/^```$/ { /^```/!p }' "$manual" >manual/tally.cpp
  sed -n '/^```cmake$/,/^```$/ { /^```/!p }' "$manual" >manual/CMakeLists.txt
  {
    cmake --install "$1" --prefix "$PWD/installed" && mv installed moved &&
      cmake -S "$tests/system/extensions/probe" -B build -G Ninja -DMANUAL="$PWD/manual" \
        -DCMAKE_PREFIX_PATH="$PWD/moved" -DCMAKE_LIBRARY_OUTPUT_DIRECTORY="$PWD" &&
      cmake --build build --parallel 2
  } >log 2>&1 || fail "$(<log)"
}

# with_probe [LINE...]: the whole configuration is the probe, with these lines.
with_probe() {
  [[ -e probe.so ]] || cp "$built/probe.so" .
  printf '%s\n' '[extensions.probe]' "library = '$PWD/probe.so'" 'runs_on = "both"' "$@" >cluster.toml
  configure </dev/null
}

# nomad_job DRIVER CONFIG_FIELDS [TASK_FIELDS]: writes job.json.
nomad_job() {
  cat >job.json <<JOB
{"Job": {"ID": "driven", "Type": "batch", "TaskGroups": [{"Name": "g",
  "RestartPolicy": {"Attempts": 0}, "ReschedulePolicy": {"Attempts": 0, "Unlimited": false},
  "Tasks": [{"Name": "t", "Driver": "$1", "Config": {$2}${3:+, $3}}]}]}}
JOB
}

# of_job ID FIELD
of_job() { troupe show --json "$1" | sed -nE "s/^  \"$2\": \"?(.*[^\",])\"?,?$/\1/p"; }
# of_extension FIELD [OPTION...]: of the first that is listed.
of_extension() {
  troupe extensions --json "${@:2}" | sed -nE "s/^    \"$1\": \"?(.*[^\",])\"?,?$/\1/p" | head -n 1
}
shows() { "${@:2}" 2>&1 | grep -qF -- "$1"; }
