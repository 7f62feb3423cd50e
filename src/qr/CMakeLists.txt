tercet_library(qr tercet::parallel)
# The kernels ask for each multiply-add by name; the error-free sums must not get others.
target_compile_options(tercet_qr PRIVATE -ffp-contract=off -fno-math-errno)

# Makes the shared library tercet_NAME, a way in to this engine that exports only `entry`.
function(tercet_preloadable name entry)
  add_library(tercet_${name} SHARED ${ARGN})
  set(script ${CMAKE_CURRENT_BINARY_DIR}/${name}.map)
  file(CONFIGURE OUTPUT ${script} CONTENT "{ global: ${entry}; local: *; };\n")
  target_link_options(tercet_${name} PRIVATE LINKER:--version-script=${script},--as-needed)
  target_link_libraries(tercet_${name} PRIVATE tercet::qr)
endfunction()
