#include "logaddexp/logaddexp.h"
#include "math/format.h"

namespace logaddexp {

float to_float(float16 value) { return math::widen(value); }
float to_float(bfloat16 value) { return math::widen(value); }
float16 to_float16(float value) { return math::nearest<float16>(value); }
bfloat16 to_bfloat16(float value) { return math::nearest<bfloat16>(value); }

}  // namespace logaddexp
