#include "factor.isph"
#include "parlane.isph"

export void scale(uniform int64 start, uniform int64 end, uniform float v[]) {
    PARLANE_FOREACH(i, start, end) { v[i] *= FACTOR; }
}
