// McCalpin's STREAM. All four take the same arguments: to = f(x, y).

extern "C" __global__ void Copy(REAL* to, const REAL* x, const REAL*, REAL, long long count) {
    if (thread_index() < count) to[thread_index()] = x[thread_index()];
}

extern "C" __global__ void Scale(REAL* to, const REAL* x, const REAL*, REAL scalar, long long count) {
    if (thread_index() < count) to[thread_index()] = scalar * x[thread_index()];
}

extern "C" __global__ void Add(REAL* to, const REAL* x, const REAL* y, REAL, long long count) {
    if (thread_index() < count) to[thread_index()] = x[thread_index()] + y[thread_index()];
}

extern "C" __global__ void Triad(REAL* to, const REAL* x, const REAL* y, REAL scalar, long long count) {
    if (thread_index() < count) to[thread_index()] = x[thread_index()] + scalar * y[thread_index()];
}
