#pragma once

namespace logaddexp {

// Of the logarithm and the powers.
enum class Base { e, two };

}  // namespace logaddexp
