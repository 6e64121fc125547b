/* Stands in for libcuda.so.1, as a driver that serves only CUDA 10.2 and so no toolkit that can build tetmc.
 */
int cuInit(unsigned flags);
int cuDriverGetVersion(int *version);

int cuInit(unsigned flags) {
    (void)flags;
    return 0;
}

int cuDriverGetVersion(int *version) {
    *version = 10020;
    return 0;
}
