tercet_preloadable(lapack dgeqrf_ dgeqrf.cpp)
