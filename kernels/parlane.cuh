// What every CUDA source starts with. NVRTC has no standard headers, so the fixed-width names that
// hand-written bodies expect are declared here.

typedef signed char int8_t;
typedef short int16_t;
typedef int int32_t;
typedef long long int64_t;
typedef unsigned char uint8_t;
typedef unsigned short uint16_t;
typedef unsigned int uint32_t;
typedef unsigned long long uint64_t;
