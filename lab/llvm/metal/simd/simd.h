// The type names that naga writes with no namespace.
#pragma once

#include <metal_stdlib>

#define LAB_UNQUALIFIED(T) using metal::T##2, metal::T##3, metal::T##4;

using metal::half, metal::uchar, metal::ushort, metal::ulong;
using metal::packed_char4, metal::packed_uchar4;
LAB_UNQUALIFIED(half) LAB_UNQUALIFIED(float) LAB_UNQUALIFIED(short) LAB_UNQUALIFIED(ushort)
LAB_UNQUALIFIED(int) LAB_UNQUALIFIED(uint) LAB_UNQUALIFIED(long) LAB_UNQUALIFIED(ulong)
