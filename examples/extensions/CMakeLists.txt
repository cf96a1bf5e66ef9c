# cmake -S examples/extensions -B /tmp/extensions -DCMAKE_PREFIX_PATH=WHERE_TROUPE_IS_INSTALLED
# cmake --build /tmp/extensions
cmake_minimum_required(VERSION 3.25)
project(TroupeExamples LANGUAGES CXX)
find_package(Troupe REQUIRED)

foreach(name more_memory sandbox wake_on_lan)
  troupe_add_extension(${name} ${name}.cpp)
  install(TARGETS ${name} DESTINATION lib/troupe)
endforeach()
