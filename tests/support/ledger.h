// A scene beside an independent record of all that it should hold, from which it can be built
// afresh.
#ifndef WT_TESTS_LEDGER_H
#define WT_TESTS_LEDGER_H

#include "support/scenery.h"

enum { LEDGER_SLOTS = 48 };

// What an image or mesh is made from.
typedef struct ledger_recipe {
    uint32_t kind, size;
    uint64_t seed;
} ledger_recipe;

enum { LEDGER_OPAQUE_BYTES, LEDGER_CLEAR_BYTES, LEDGER_FLOATS, LEDGER_IMAGE_KINDS };
enum { LEDGER_SHEET, LEDGER_PAINTED_SHEET, LEDGER_SPHERE, LEDGER_MESH_KINDS };

// Each array is indexed by an id's index. A generation of 0 marks an empty slot.
#define LEDGER_ENTRIES(kind, type)                                                                 \
    struct {                                                                                       \
        wt_##kind##_id id;                                                                         \
        type value;                                                                                \
    } kind[LEDGER_SLOTS]

typedef struct ledger {
    test_stage stage;
    LEDGER_ENTRIES(image, ledger_recipe);
    LEDGER_ENTRIES(mesh, ledger_recipe);
    LEDGER_ENTRIES(material, wt_material_desc);
    LEDGER_ENTRIES(instance, wt_instance_desc);
    LEDGER_ENTRIES(light, wt_light_desc);
    wt_environment_desc environment;
} ledger;

#define LEDGER_NEW UINT32_MAX

// Each changes the object in a slot, or adds one for LEDGER_NEW, and returns its slot.
uint32_t ledger_put_image(ledger *book, uint32_t slot, ledger_recipe value);
uint32_t ledger_put_mesh(ledger *book, uint32_t slot, ledger_recipe value);
uint32_t ledger_put_material(ledger *book, uint32_t slot, wt_material_desc value);
uint32_t ledger_put_instance(ledger *book, uint32_t slot, wt_instance_desc value);
uint32_t ledger_put_light(ledger *book, uint32_t slot, wt_light_desc value);
void ledger_put_environment(ledger *book, wt_environment_desc value);

// A new scene from the record alone, in one pass and with no edits. Noise follows the numbers of
// instances, so with `numbered` hidden ones fill the gaps. Otherwise it has nothing that is hidden.
test_stage ledger_rebuild(const ledger *book, bool numbered);

#endif
