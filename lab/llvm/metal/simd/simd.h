// The type names that naga writes with no namespace.
#pragma once

#include <metal_stdlib>

using metal::half, metal::uchar, metal::ulong, metal::packed_char4, metal::packed_uchar4;
using metal::half2, metal::half3, metal::half4, metal::float2, metal::float3, metal::float4;
using metal::int2, metal::int3, metal::int4, metal::uint2, metal::uint3, metal::uint4;
using metal::long2, metal::long3, metal::long4, metal::ulong2, metal::ulong3, metal::ulong4;
