# find_package(fusec) gives:
#   fusec::libfusec            the optimizer with the standard rules, for a program that includes fusec.h
#   fusec_add_optimizer(...)   an optimizer with rules of your own
# and the parts that the function uses: fusec::fusec, fusec::runtime, fusec::main and fusec::library.
if(NOT TARGET fusec::fusec)
  block()
    get_filename_component(prefix "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
    get_filename_component(prefix "${prefix}/../../.." ABSOLUTE)
    add_executable(fusec::fusec IMPORTED)
    set_target_properties(fusec::fusec PROPERTIES IMPORTED_LOCATION "${prefix}/bin/fusec")

    set(names libfusec runtime main library)
    set(files libfusec.a fusec/libfusec_runtime.a fusec/libfuseopt_main.a fusec/libfusec_library.a)
    set(needs m m fusec::runtime fusec::runtime)
    foreach(name file need IN ZIP_LISTS names files needs)
      add_library(fusec::${name} STATIC IMPORTED)
      set_target_properties(fusec::${name} PROPERTIES
        IMPORTED_LOCATION "${prefix}/lib/${file}"
        IMPORTED_LINK_INTERFACE_LANGUAGES C
        INTERFACE_INCLUDE_DIRECTORIES "${prefix}/include"
        INTERFACE_LINK_LIBRARIES ${need})
    endforeach()
  endblock()
endif()
include("${CMAKE_CURRENT_LIST_DIR}/FusecAddOptimizer.cmake")
