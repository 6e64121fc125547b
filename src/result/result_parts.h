/* The parts of a result file, in the order they are written. */
#ifndef TETMC_RESULT_RESULT_PARTS_H
#define TETMC_RESULT_RESULT_PARTS_H

#include "result/field.h"

typedef struct {
    H5File file;
    const Outcome *outcome;
    const Scene *scene;
    bool keeps_batches;
    tetmc_error *err;
} ResultWriter;

tetmc_status result_write_tets(ResultWriter *writer);
tetmc_status result_write_surface(ResultWriter *writer);
tetmc_status result_write_grid(ResultWriter *writer);
tetmc_status result_write_detectors(ResultWriter *writer);

/* From the fluence of each tet, which becomes its dose. */
tetmc_status result_write_dose(ResultWriter *writer, float *fluence);

/* The rows of one detector's saved photons. */
tetmc_status result_write_photons(ResultWriter *writer, uint32_t detector, const char *group);

/* The light that an array is of: all of it, and then each source that is tallied apart. */
typedef struct {
    Channels channels;
    const char *dot, *name; /* Its path's suffix; empty for all. */
} Light;

static inline uint32_t light_count(const Scene *scene) {
    return 1 + (scene->view.sources_apart ? scene->view.source_count : 0);
}

static inline Light light_at(const Scene *scene, uint32_t index) {
    if (index == 0) return (Light){{0, scene->layout.channels}, "", ""};
    return (Light){{index - 1, 1}, ".", scene->settings->sources[index - 1].section.name};
}

/* Writes a map for each light. `amend`, if not null, changes each before it is written. `whole`, if not null,
 * gets the map of all the light, and must be freed after a failure too. */
typedef void (*FieldAmendment)(const Scene *scene, Field *field);
tetmc_status result_write_map(ResultWriter *writer, const FieldPlan *plan, FieldAmendment amend,
                              Field *whole);

typedef struct {
    char text[512];
} ResultPath;

__attribute__((format(printf, 1, 2))) ResultPath result_array_path(const char *format, ...);

#endif
