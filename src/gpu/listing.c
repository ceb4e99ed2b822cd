#include "gpu/listing.h"

#include "gpu/driver.h"

#include <string.h>

// Failures that last until the machine's set-up changes.
static const struct {
    CUresult code;
    const char *reason;
} lasting_failures[] = {
    {CUDA_ERROR_NO_DEVICE, "the driver sees no card"},
    {CUDA_ERROR_INVALID_DEVICE, "CUDA_VISIBLE_DEVICES is not valid"},
    {CUDA_ERROR_STUB_LIBRARY, "libcuda.so.1 is the toolkit's stub, not a driver"},
    {CUDA_ERROR_SYSTEM_DRIVER_MISMATCH, "libcuda.so.1 does not match the kernel's driver"},
    {CUDA_ERROR_COMPAT_NOT_SUPPORTED_ON_DEVICE, "the compatibility driver does not suit the card"},
};

static CUresult list_card(int index, struct strbuf *listing) {
    CUdevice device = 0;
    char name[256] = "";
    int major = 0;
    int minor = 0;
    CUuuid uuid = {0};
    CUresult code = driver.cuDeviceGet(&device, index);
    if (!code) code = driver.cuDeviceGetName(name, sizeof name - 1, device);
    if (!code)
        code = driver.cuDeviceGetAttribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR,
                                           device);
    if (!code)
        code = driver.cuDeviceGetAttribute(&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR,
                                           device);
    // Unlike the first version, this names a MIG instance.
    if (!code && driver.cuDeviceGetUuid_v2) code = driver.cuDeviceGetUuid_v2(&uuid, device);
    if (code) return code;

    // The driver names an instance as in "NVIDIA A100-SXM4-40GB MIG 1g.5gb".
    strbuf_printf(listing, "card\t%d\t%s", major * 10 + minor,
                  strstr(name, " MIG ") ? "MIG" : "GPU");
    for (size_t i = 0; i < sizeof uuid.bytes; i++) {
        bool starts_group = i == 0 || i == 4 || i == 6 || i == 8 || i == 10;
        strbuf_printf(listing, "%s%02x", starts_group ? "-" : "", (unsigned char)uuid.bytes[i]);
    }
    strbuf_printf(listing, "\t%s\n", name);
    return CUDA_SUCCESS;
}

// The driver itself applies CUDA_VISIBLE_DEVICES (by index, UUID or MIG name) and
// CUDA_DEVICE_ORDER. NVML does neither, and numbers cards differently, so it is not used.
bool listing_write(struct strbuf *listing) {
    struct error ignored; // a driver that is too old to tune on can still list its cards
    if (!driver_load(&ignored) && !driver.cuInit) {
        strbuf_add(listing, "none\tno NVIDIA driver (libcuda.so.1) is installed\n");
        return true;
    }
    int version = 0;
    if (!driver.cuDriverGetVersion(&version)) strbuf_printf(listing, "driver\t%d\n", version);
    int count = 0;
    CUresult code = driver.cuInit(0);
    if (!code) code = driver.cuDeviceGetCount(&count);
    if (!code && !count) code = CUDA_ERROR_NO_DEVICE;
    for (int i = 0; !code && i < count; i++) code = list_card(i, listing);
    if (!code) return true;
    for (size_t i = 0; i < COUNT_OF(lasting_failures); i++) {
        if (lasting_failures[i].code != code) continue;
        strbuf_printf(listing, "none\t%s\n", lasting_failures[i].reason);
        return true;
    }
    strbuf_printf(listing, "none\tthe driver failed with CUDA error %d\n", (int)code);
    return false;
}
