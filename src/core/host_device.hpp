#pragma once

// Marks a scalar rule that the CPU and GPU back ends share.
#ifdef __CUDACC__
#define TERCET_HOST_DEVICE __host__ __device__
#else
#define TERCET_HOST_DEVICE
#endif
