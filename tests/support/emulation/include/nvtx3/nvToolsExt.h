#pragma once

// Stands in for NVTX as it is when no profiler listens.

inline int nvtxRangePushA(const char* /*message*/) { return -2; }
inline int nvtxRangePop() { return -2; }
