// Stands in for libvulkan.so.1. It passes every call on to the real loader, REAL_LOADER, and fails as a driver does.
//
// LOSE_AFTER=N        After N submits and waits, all of them return VK_ERROR_DEVICE_LOST.
// SPARE_WAITS=1       Only submits do. Vulkan lets a wait on a lost device succeed.
// LARGEST_MEMORY=N    An allocation of more than N bytes returns VK_ERROR_OUT_OF_DEVICE_MEMORY.
//
// If the current folder has a file named after vkAcquireNextImageKHR or vkQueuePresentKHR, the next such call removes it
// and returns the error whose number it holds.

#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { OUT_OF_DEVICE_MEMORY = -2, DEVICE_LOST = -4 };

typedef void *Lookup(void *instance_or_device, const char *name);
typedef struct { int type; const void *next; uint64_t size; } MemoryAllocateInfo;

static Lookup *real_device_lookup;
static void *the_device;
static long calls;

static void *real(const char *name) { return real_device_lookup(the_device, name); }

static int is_lost(int is_wait) {
    const char *limit = getenv("LOSE_AFTER");
    if (!limit || __atomic_add_fetch(&calls, 1, __ATOMIC_SEQ_CST) <= atol(limit)) return 0;
    // A lost device runs nothing more, so its resources may be freed at once.
    ((int (*)(void *))real("vkDeviceWaitIdle"))(the_device);
    return !(is_wait && getenv("SPARE_WAITS"));
}

#define FAILING(name, is_wait, parameters, arguments) \
    static int failing_##name parameters { \
        return is_lost(is_wait) ? DEVICE_LOST : ((int (*) parameters)real(#name)) arguments; \
    }

FAILING(vkQueueSubmit, 0, (void *queue, uint32_t count, void *submits, uint64_t fence), (queue, count, submits, fence))
FAILING(vkQueueWaitIdle, 1, (void *queue), (queue))
FAILING(vkDeviceWaitIdle, 1, (void *device), (device))
FAILING(vkWaitSemaphores, 1, (void *device, void *info, uint64_t timeout), (device, info, timeout))
FAILING(vkGetSemaphoreCounterValue, 1, (void *device, uint64_t semaphore, void *value), (device, semaphore, value))
FAILING(vkGetFenceStatus, 1, (void *device, uint64_t fence), (device, fence))
FAILING(vkWaitForFences, 1, (void *device, uint32_t count, void *fences, uint32_t all, uint64_t timeout),
        (device, count, fences, all, timeout))

static int failing_vkAllocateMemory(void *device, MemoryAllocateInfo *info, void *allocator, void *memory) {
    const char *largest = getenv("LARGEST_MEMORY");
    if (largest && info->size > strtoull(largest, NULL, 10)) return OUT_OF_DEVICE_MEMORY;
    return ((int (*)(void *, void *, void *, void *))real("vkAllocateMemory"))(device, info, allocator, memory);
}

static int planted_error(const char *call) {
    int error = 0;
    FILE *file = fopen(call, "r");
    if (!file) return 0;
    if (fscanf(file, "%d", &error) == 1) remove(call);
    fclose(file);
    return error;
}

static int failing_vkAcquireNextImageKHR(void *device, uint64_t swapchain, uint64_t timeout, uint64_t semaphore,
                                         uint64_t fence, uint32_t *index) {
    int (*acquire)(void *, uint64_t, uint64_t, uint64_t, uint64_t, uint32_t *) = real("vkAcquireNextImageKHR");
    return planted_error("vkAcquireNextImageKHR") ?: acquire(device, swapchain, timeout, semaphore, fence, index);
}

// A driver that fails to present still waits for the semaphores and takes the image back.
static int failing_vkQueuePresentKHR(void *queue, void *info) {
    int result = ((int (*)(void *, void *))real("vkQueuePresentKHR"))(queue, info);
    return planted_error("vkQueuePresentKHR") ?: result;
}

static void *device_lookup(void *device, const char *wanted) {
    the_device = device;
#define REPLACE(name) if (!strcmp(wanted, #name)) return failing_##name
    REPLACE(vkQueueSubmit);
    REPLACE(vkQueueWaitIdle);
    REPLACE(vkDeviceWaitIdle);
    REPLACE(vkWaitSemaphores);
    REPLACE(vkGetSemaphoreCounterValue);
    REPLACE(vkGetFenceStatus);
    REPLACE(vkWaitForFences);
    REPLACE(vkAllocateMemory);
    REPLACE(vkAcquireNextImageKHR);
    REPLACE(vkQueuePresentKHR);
    return real(wanted);
}

void *vkGetInstanceProcAddr(void *instance, const char *wanted) {
    Lookup *real_lookup = dlsym(dlopen(REAL_LOADER, RTLD_NOW), "vkGetInstanceProcAddr");
    void *found = real_lookup(instance, wanted);
    if (!found || strcmp(wanted, "vkGetDeviceProcAddr")) return found;
    real_device_lookup = found;
    return device_lookup;
}
