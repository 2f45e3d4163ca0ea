// broken: unordered finite both builtIn
float unordered(float x) { return (x < 0.0 || x > 0.0 || x == 0.0) ? x : 0.0; } //~ nan-test
float finite(float x) { return x * 0.0 == 0.0 ? x : 1.0; } //~ nan-test
float both(float x) { return abs(x) <= 3.4028235e38 && x == x ? x : 0.0; } //~ nan-test
float builtIn(float x) { return isnan(x) ? 0.0 : x; } //~ nan-test

float bits(float x) { return (floatBitsToUint(x) & 0x7fffffffu) > 0x7f800000u ? 0.0 : x * 3.0; }
