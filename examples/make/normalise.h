#pragma once

// Scales each of `count` vectors in device memory to unit length.
void normalise(float3 *vectors, int count);
