#pragma once

namespace logaddexp {

// Of the logarithm and the powers: logaddexp or logaddexp2.
enum class Base { e, two };

}  // namespace logaddexp
