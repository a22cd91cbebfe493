#pragma once

#include <cstdint>

#if defined(__x86_64__)
#include <xmmintrin.h>
#elif !defined(__aarch64__)
#include <cfenv>
#endif

namespace logaddexp::core {

// While one lives, its thread rounds to nearest, keeps subnormals and traps on nothing. Afterwards
// the caller's settings are back, and so are its exception flags: those that the kernels raise on
// the way, by inf - inf for one, say nothing about the result.
//
// <cfenv> would do, but it saves the x87 state too, which takes longer than a small call.
class DefaultFloatEnvironment {
 public:
  DefaultFloatEnvironment(const DefaultFloatEnvironment&) = delete;
  DefaultFloatEnvironment& operator=(const DefaultFloatEnvironment&) = delete;

#if defined(__x86_64__)
  DefaultFloatEnvironment() : saved_(_mm_getcsr()) {
    if ((saved_ & ~kFlags) != kDefault) _mm_setcsr(kDefault);
  }
  ~DefaultFloatEnvironment() { _mm_setcsr(saved_); }

 private:
  static constexpr uint32_t kFlags = 0x3f;
  static constexpr uint32_t kDefault = 0x1f80;
  uint32_t saved_;
#elif defined(__aarch64__)
  DefaultFloatEnvironment() {
    asm volatile("mrs %0, fpcr\n\tmrs %1, fpsr" : "=r"(control_), "=r"(status_)::"memory");
    if (control_ != 0) asm volatile("msr fpcr, xzr" ::: "memory");
  }
  ~DefaultFloatEnvironment() {
    if (control_ != 0) asm volatile("msr fpcr, %0" ::"r"(control_) : "memory");
    asm volatile("msr fpsr, %0" ::"r"(status_) : "memory");
  }

 private:
  uint64_t control_;
  uint64_t status_;
#else
  DefaultFloatEnvironment() {
    std::fegetenv(&saved_);
    std::fesetenv(FE_DFL_ENV);
  }
  ~DefaultFloatEnvironment() { std::fesetenv(&saved_); }

 private:
  std::fenv_t saved_;
#endif
};

}  // namespace logaddexp::core
