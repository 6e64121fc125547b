/* What the user asked to have meshed, in mm. That of a scan has only regions, and the solids to put into it.
 */
#ifndef TETMC_MESHING_MODEL_H
#define TETMC_MESHING_MODEL_H

#include "meshing/solid.h"
#include "tetmc_meshing.h"

/* The limit on what is read. */
#define MAX_COORDINATE 1e9

/* The share by which a region's volume may be off without a warning. */
#define VOLUME_TOLERANCE 0.02

typedef struct {
    int32_t label;
    char name[64];       /* May be empty. */
    double element_size; /* 0 if it has none of its own. */
    double volume;       /* What it should have, mm³, once that is known. */
    double leeway;       /* mm³ by which the volume is open, where a scan's surface cuts a shape. */
} Region;

/* Its compartments get their labels from `solids`, where a later one covers those before it, or if there are
 * none from `seeds`. */
typedef struct {
    const char *path;
    Plc plc;
    SolidList solids;
    SeedList seeds;
    LIST(Region) regions;
    double element_size, quality; /* 0 for the defaults. */
} Model;

/* Null if the model has none with this label. */
Region *model_region(const Model *model, int32_t label);

/* Does nothing if the label has its region. A name that is taken gets the label added. */
tetmc_status model_add_region(Model *model, int32_t label, const char *name, tetmc_error *err);

/* Applies the sizes and the quality that were given beside the input. */
tetmc_status model_apply_options(Model *model, const tetmc_meshing_options *options, tetmc_error *err);

/* Refuses a bound that TetGen could not meet. */
tetmc_status model_set_quality(Model *model, double quality, Location at, tetmc_error *err);

/* For messages: "region 2 (skull)". */
typedef struct {
    char text[96];
} RegionTitle;
RegionTitle model_region_title(const Model *model, int32_t label);

double model_quality(const Model *model);

/* The region's own, or else that for all regions, or else 0. */
double model_element_size(const Model *model, int32_t label);

/* Of a region's tets, in a mesh whose whole volume is `total`; mm³. */
double model_max_volume(const Model *model, int32_t label, double total);

/* Refuse a mesh with no volume at all, one with too many tets, and two facets of the complex that cross. */
tetmc_status model_check_filled(const Model *model, double total, tetmc_error *err);
tetmc_status model_check_room(const Model *model, double tets, tetmc_error *err);
tetmc_status model_refuse_crossing(const Model *model, const int32_t facets[2], tetmc_error *err);

void model_free(Model *model);

#endif
