/* The functions of one pair or one array, for C and other languages.
 *
 *   logaddexp(x, y)  = log(e^x + e^y)
 *   logaddexp2(x, y) = log2(2^x + 2^y)
 *   logsubexp(x, y)  = log(e^x - e^y), which is NaN if x < y or both are +inf
 *
 * They have the bits of those in logaddexp.h: correctly rounded, or in its `fast` mode. They cannot
 * fail, read no setting, and leave errno and the floating-point environment as they were. */
#ifndef LOGADDEXP_SCALAR_H
#define LOGADDEXP_SCALAR_H

#include <stddef.h>

#pragma GCC visibility push(default)
#ifdef __cplusplus
extern "C" {
#endif

double lae_logaddexp(double x, double y);
float lae_logaddexpf(float x, float y);
double lae_logaddexp2(double x, double y);
float lae_logaddexp2f(float x, float y);
double lae_logsubexp(double x, double y);
float lae_logsubexpf(float x, float y);

double lae_fast_logaddexp(double x, double y);
float lae_fast_logaddexpf(float x, float y);
double lae_fast_logaddexp2(double x, double y);
float lae_fast_logaddexp2f(float x, float y);
double lae_fast_logsubexp(double x, double y);
float lae_fast_logsubexpf(float x, float y);

/* log(sum of e^x[i * stride]) over i below `size`, on the calling thread. It is -inf for none. */
double lae_logsumexp(const double* x, size_t size, ptrdiff_t stride);
float lae_logsumexpf(const float* x, size_t size, ptrdiff_t stride);

#ifdef __cplusplus
}
#endif
#pragma GCC visibility pop

#endif
