#include "gpu/matrix.h"

#include "base/memory.h"

static bool suits(const VkCooperativeMatrixPropertiesKHR *p, VkComponentTypeKHR sums) {
    const uint32_t sides[] = {p->MSize, p->NSize, p->KSize};
    for (size_t i = 0; i < WT_COUNT(sides); i++)
        if (sides[i] != 8 && sides[i] != 16) return false;
    return p->scope == VK_SCOPE_SUBGROUP_KHR && !p->saturatingAccumulation &&
           p->AType == VK_COMPONENT_TYPE_FLOAT16_KHR && p->BType == p->AType && p->CType == sums &&
           p->ResultType == sums;
}

static wt_matrix_shape best_of(const VkCooperativeMatrixPropertiesKHR *list, uint32_t count) {
    wt_matrix_shape best = {0};
    for (const VkCooperativeMatrixPropertiesKHR *a = list; a < list + count; a++) {
        if (!suits(a, VK_COMPONENT_TYPE_FLOAT32_KHR) ||
            a->MSize * a->NSize * a->KSize <= best.m * best.n * best.k)
            continue;
        for (const VkCooperativeMatrixPropertiesKHR *b = list; b < list + count; b++)
            if (suits(b, VK_COMPONENT_TYPE_FLOAT16_KHR) && b->MSize == a->MSize &&
                b->NSize == a->NSize)
                best = (wt_matrix_shape){a->MSize, a->NSize, a->KSize};
    }
    return best;
}

wt_status wt_matrix_choose(const wt_adapter *adapter, wt_matrix_shape *shape, wt_error *error) {
    *shape = (wt_matrix_shape){0};
    if (!adapter->has_matrices) return WT_OK;
    PFN_vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR list_shapes =
        (PFN_vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR)vkGetInstanceProcAddr(
            adapter->instance, "vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR");
    if (!list_shapes) return WT_OK;
    uint32_t count = 0;
    WT_VK_TRY(list_shapes(adapter->handle, &count, NULL), "list the shapes of matrices");
    VkCooperativeMatrixPropertiesKHR *list = wt_allocate_zeroed(count, sizeof *list);
    if (!list) return wt_fail_memory(error);
    for (uint32_t i = 0; i < count; i++)
        list[i].sType = VK_STRUCTURE_TYPE_COOPERATIVE_MATRIX_PROPERTIES_KHR;
    VkResult result = list_shapes(adapter->handle, &count, list);
    if (result == VK_SUCCESS) *shape = best_of(list, count);
    free(list);
    return wt_vk_check(result, "list the shapes of matrices", error);
}
